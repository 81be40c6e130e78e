// A package's install script has no business with the token that the package was fetched with.
import { chmodSync } from "node:fs";
import { storeCopy } from "./prelude";

const INSTALL_SCRIPTS = "preinstall|install|postinstall|prepublish|preprepare|prepare|postprepare";

/**
 * From a user namespace of its own, a process cannot read its parents' environment. Root has lost
 * the capability to keep its own id there.
 */
const APART = '$(test "$(id -u)" = 0 && echo unshare -U || echo unshare -Uc)';

/** A shell for npm, pnpm and Yarn 1, which runs install scripts without these secrets. */
export function scriptShellWithout(secrets: string[], worktree: string): string {
  const script = `#!/bin/sh
case "$npm_lifecycle_event" in ${INSTALL_SCRIPTS})
  export ${secrets.map((name) => `${name}=`).join(" ")}
  exec ${process.platform === "linux" ? APART : ""} /bin/sh "$@"
esac
exec /bin/sh "$@"
`;
  const file = storeCopy(worktree, "script-shell", script);
  chmodSync(file, 0o755);
  return file;
}
