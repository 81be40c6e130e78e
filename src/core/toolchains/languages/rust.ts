import { hostsIn, type Toolchain } from "../toolchain";

export const cargo: Toolchain = {
  detect({ has, read }) {
    if (!has("Cargo.toml")) return undefined;
    const hosts = hostsIn(read(".cargo/config.toml"));
    return { name: "cargo", setup: "cargo fetch", checks: { test: "cargo test" }, hosts };
  },
  lockFiles: ["Cargo.lock"],
  plainManifests: ["Cargo.toml"],
  hostVariables: ["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"],
  installs: ["$RUSTUP_HOME", "~/.rustup"],
  homeVariables: ["CARGO_HOME"],
  credentials: ["~/.cargo/credentials.toml"],
  settings: {
    cargo: {
      places: (env) =>
        ["config.toml", "config"].map((name) => `${env.CARGO_HOME || "~/.cargo"}/${name}`),
      format: { kind: "toml", keep: /^(source|registries|registry|http|net)$/ },
      inCache: "cargo/config.toml",
    },
  },
  namedLogins: [{ prefix: "CARGO_REGISTRIES", files: [".cargo/config.toml", "Cargo.toml"] }],
  operatorCaches: ["~/.cargo/registry"],
  caches: { CARGO_HOME: "cargo" },
  passedTests: [/^test result: ok\. (\d+) passed;/gm],
  failedDownload: [/^error: failed to (download|get) `/],
};
