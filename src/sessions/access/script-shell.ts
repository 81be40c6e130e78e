// Hides the registry token from packages' install scripts.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { expand, type Host } from "./host";
import { storeCopy } from "./prelude";
import { textOf } from "./tool-settings";

const INSTALL_SCRIPTS = "preinstall|install|postinstall|prepublish|preprepare|prepare|postprepare";

/** A script that set-up calls may be the one that installs. */
const INSTALLS = `*"npm ci"*|*"npm i"*|*"yarn install"*`;

/** From a user namespace of its own, a process cannot read its parents' environment. */
const APART = process.platform === "linux" ? "unshare -U" : "";

function configuredShell(host: Host): string {
  const settings = [join(host.project.root, ".npmrc"), expand(host, "~/.npmrc")].map(textOf);
  const named = /^script-shell\s*=\s*"?([^"\r\n]+)/m.exec(settings.join("\n"))?.[1];
  return host.config.env.npm_config_script_shell ?? named?.trim() ?? "/bin/sh";
}

/** A shell for npm, pnpm and Yarn 1, which runs their scripts without these secrets. */
export function scriptShellWithout(secrets: string[], host: Host, worktree: string): string {
  const shell = `${quote([configuredShell(host)])} "$@"`;
  const script = `#!/bin/sh
case "$npm_lifecycle_event" in
  ${INSTALL_SCRIPTS}) ;;
  *) case "$*" in ${INSTALLS}) exec ${shell} ;; esac ;;
esac
export ${secrets.map((name) => `${name}=`).join(" ")}
exec ${APART} ${shell}
`;
  const file = storeCopy(worktree, "script-shell", script);
  chmodSync(file, 0o755);
  return file;
}
