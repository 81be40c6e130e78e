import { adopting, hostsIn, inUserConfig, type Toolchain } from "../toolchain";

const adopt = adopting({
  vet: /^go vet( -v)? \.\/\.\.\.$/,
  build: /^go build( -v)? \.\/\.\.\.$/,
  // Any other argument may narrow the check.
  test: /^go test(?=.* \.\/\.\.\.)( (-v|-race|-(cover\w*|count|timeout|shuffle)(=\S+)?|\.\/\.\.\.))+$/,
  "golangci-lint": /^golangci-lint run\b(?!.* --fix)/,
  staticcheck: /^staticcheck\b/,
});

export const go: Toolchain = {
  detect({ has, ask }) {
    if (!has("go.mod") && !has("go.work")) return undefined;
    const all = has("go.work") ? "$(go list -m -f '{{.Path}}/...')" : "./...";
    return {
      name: "go",
      language: "go",
      setup: "go mod download",
      checks: { vet: `go vet ${all}`, test: `go test ${all}` },
      ...(!has("go.work") && { adopt }),
      hosts: hostsIn(ask("go env GOPROXY")),
    };
  },
  lockFiles: ["go.sum", "go.work.sum"],
  plainManifests: ["go.mod", "go.work"],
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
  failedDownload: [/^(go|\S+\.go:\d+:\d+): .*(Get "|reading )https?:/],
};
