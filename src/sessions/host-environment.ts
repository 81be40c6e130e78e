import { join } from "node:path";
import { withoutLogins } from "../core/text";
import { allOf } from "../core/toolchains/table";

const IDENTITY = "HOME USER LOGNAME SHELL TZ LANG LANGUAGE";
const FOLDERS = "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME";
const TOOLCHAINS = `${allOf("hostVariables").join(" ")}
  NVM_DIR FNM_DIR VOLTA_HOME DENO_DIR PLAYWRIGHT_BROWSERS_PATH ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
  PYENV_ROOT JAVA_HOME ANDROID_HOME DOTNET_ROOT RBENV_ROOT GEM_HOME GEM_PATH
  CC CXX PKG_CONFIG_PATH DEVELOPER_DIR SDKROOT HOMEBREW_PREFIX`;
const REGISTRY_VARIABLES = allOf("registryVariables");
export const CERTIFICATE_VARIABLES = `SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
  REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO PIP_CERT`.split(/\s+/);
const PROXIES = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY";
const WINDOWS = `
  SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA
  LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROCESSOR_ARCHITECTURE
  NUMBER_OF_PROCESSORS`;

const FOR_ALL = new Set(
  [IDENTITY, FOLDERS, TOOLCHAINS, ...CERTIFICATE_VARIABLES, PROXIES, WINDOWS]
    .join(" ")
    .split(/\s+/),
);

/** An address can carry a password or token before its host. */
const HOLDS_CREDENTIALS = /^[^/@\s]+:[^/@\s]+@|:\/\/[^/\s]+@/;

/**
 * The part of the host's environment that a session may see, PATH aside. It is written to disk in
 * the spec and read by agent-written code, so it never holds a key or a token.
 */
export function allowedEnvironment(
  host: NodeJS.ProcessEnv,
  alsoAllowed: string[] = [],
): Record<string, string> {
  const allowed: Record<string, string> = {};
  for (const [name, value] of Object.entries(host)) {
    // Windows ignores case, and proxy and npm variables are written both ways.
    const upper = name.toUpperCase();
    const isListed = FOR_ALL.has(upper) || name.startsWith("LC_") || alsoAllowed.includes(upper);
    if (value === undefined) continue;
    if (REGISTRY_VARIABLES.includes(upper)) allowed[name] = withoutLogins(value);
    else if (isListed && !HOLDS_CREDENTIALS.test(value)) allowed[name] = value;
  }
  return allowed;
}

/** The replacement for the user's global config, where the worktree has a private git folder. */
export function privateGitConfig(worktree: string): Record<string, string> {
  return { GIT_CONFIG_GLOBAL: join(worktree, ".git", "global-config") };
}
