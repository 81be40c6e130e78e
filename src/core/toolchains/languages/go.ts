import { hostsIn, inUserConfig, type Toolchain } from "../toolchain";

export const go: Toolchain = {
  detect({ has, ask }) {
    if (!has("go.mod")) return undefined;
    const checks = { vet: "go vet ./...", test: "go test ./..." };
    return { name: "go", setup: "go mod download", checks, hosts: hostsIn(ask("go env GOPROXY")) };
  },
  lockFiles: ["go.sum"],
  plainManifests: ["go.mod"],
  unlock: [[/\bgo mod download\b/g, "go mod tidy"]],
  hostVariables: ["GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOPRIVATE", "GOTOOLCHAIN"],
  registryVariables: ["GOPROXY"],
  installs: ["$GOROOT"],
  settings: {
    go: {
      places: (_, config) => inUserConfig(config, "go/env"),
      format: { kind: "lines", separator: "=", variableFor: (key) => key },
      variable: "GOENV",
    },
  },
  operatorCaches: ["~/go/pkg", "~/.cache/go-build", "~/Library/Caches/go-build"],
  caches: { GOPATH: "go", GOMODCACHE: "go/pkg/mod", GOCACHE: "go-build" },
  forgetPasses: (inCache) =>
    `test ! -d ${inCache("go-build")} || date +%s000000000 > ${inCache("go-build")}/testexpire.txt`,
  // It prints no total. A subtest is indented, and counts as part of its parent.
  passedTests: [/^--- PASS: /gm],
  failedDownload: [/^(go|\S+\.go:\d+:\d+): .*(Get "|reading )https?:/],
};
