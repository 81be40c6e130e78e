import { adopting, hostsInOr, type Toolchain } from "../toolchain";

/** These need another compiler or another crate. */
const IS_SPECIAL = / (-Z|--target[ =]|--manifest-path|-p |--package|--fix)/;

const adoptAny = adopting({
  format: /^cargo fmt\b.*--check/,
  clippy: /^cargo clippy\b/,
  // Any other argument may narrow the check.
  test: /^cargo test( (--(workspace|all|all-features|locked|verbose|no-fail-fast|release)|-v+|--features[ =]\S+))*$/,
});

export const cargo: Toolchain = {
  detect({ has, read }) {
    if (!has("Cargo.toml")) return undefined;
    const isWorkspace = /^\[workspace\]/m.test(read("Cargo.toml"));
    const isNarrower = (command: string): boolean =>
      isWorkspace && command.startsWith("cargo test") && !/ --(workspace|all)( |$)/.test(command);
    return {
      name: "cargo",
      language: "rust",
      setup: "cargo fetch",
      checks: { test: isWorkspace ? "cargo test --workspace" : "cargo test" },
      adopt: (command) =>
        IS_SPECIAL.test(command) || isNarrower(command) ? undefined : adoptAny(command),
      hosts: hostsInOr(read(".cargo/config.toml"), "index.crates.io", "static.crates.io"),
    };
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
  failedDownload: [/^error: failed to (download|get) `/],
};
