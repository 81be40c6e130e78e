// The entries of git's config, and which of them name a program for git to run.
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fingerprint } from "../../system/fingerprint";

/** `scope` is such as "global" or "local". */
export type ConfigEntry = { scope: string; key: string; value: string; file: string };

const KINDS = {
  filter: /^filter\..+\.(clean|smudge|process)$/s,
  mergeDriver: /^merge\..+\.driver$/s,
  credentialHelper: /^credential\.(.+\.)?helper$/s,
  /** Git gives these to a shell. */
  command:
    /^(core\.(sshcommand|alternaterefscommand)|diff\.(external|.+\.(command|textconv))|gpg\.ssh\.defaultkeycommand|remote\..+\.(uploadpack|receivepack)|lfs\.(extension\..+\.(clean|smudge)|customtransfer\..+\.args))$/s,
  /** These are the path of a program, with no arguments. */
  path: /^(gpg\.(.+\.)?program|core\.askpass|lfs\.customtransfer\..+\.path)$/s,
};
export type ProgramKind = keyof typeof KINDS;

export function kindOf(key: string): ProgramKind | undefined {
  return (Object.keys(KINDS) as ProgramKind[]).find((kind) => KINDS[kind].test(key));
}

export function globalConfigFiles(env: Record<string, string>): string[] {
  const home = env.HOME ?? homedir();
  const { GIT_CONFIG_GLOBAL: named, XDG_CONFIG_HOME: folder } = env;
  const usual = [join(home, ".gitconfig"), join(folder || join(home, ".config"), "git", "config")];
  return named ? [named] : usual;
}

export const LIST_CONFIG = ["config", "--list", "--show-scope", "--show-origin", "-z"];

type Place = { cwd: string; env: Record<string, string>; gitDir: string | undefined };

function entriesIn(listing: string, { cwd }: Place): ConfigEntry[] {
  // A key with no value is true.
  return [...listing.matchAll(/(\w+)\0file:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = "", file = "", key = "", value = "true"]) => ({
      scope,
      key,
      value,
      file: resolve(cwd, file),
    }),
  );
}

/** An included file counts even while it is missing, since a change could add it. */
function includedFiles(entries: ConfigEntry[], { env }: Place): string[] {
  return entries
    .filter(({ key }) => /^include(if\..+)?\.path$/s.test(key))
    .map(({ value, file }) => {
      if (value.startsWith("~/")) return join(env.HOME ?? homedir(), value.slice(1));
      return isAbsolute(value) ? value : resolve(dirname(file), value);
    });
}

function usualFiles({ cwd, env, gitDir }: Place): string[] {
  const folders = [gitDir ?? [], env.GIT_DIR ?? join(cwd, ".git")].flat();
  return [
    env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig",
    ...globalConfigFiles(env),
    ...folders.flatMap((folder) => [join(folder, "config"), join(folder, "config.worktree")]),
  ];
}

const known = new Map<string, { files: string[]; print: string; entries: ConfigEntry[] }>();

/** Caches the config. It calls `list`, which starts git, only when one of the config's files has changed. */
export async function configAt(place: Place, list: () => Promise<string>): Promise<ConfigEntry[]> {
  const usual = usualFiles(place);
  const key = usual.join("\0");
  const earlier = known.get(key);
  const watched = earlier?.files ?? usual;
  // Taken before the listing, so that an edit made meanwhile is noticed the next time.
  const print = fingerprint(watched);
  if (earlier?.print === print) return earlier.entries;

  const entries = entriesIn(await list(), place);
  const sources = [...entries.map(({ file }) => file), ...includedFiles(entries, place)];
  const files = [...new Set([...usual, ...sources])];
  // Such a config can change while its files stay the same.
  const dependsOnBranch = entries.some((entry) => entry.key.startsWith("includeif.onbranch:"));
  if (dependsOnBranch) known.delete(key);
  else known.set(key, { files, print, entries });
  return entries;
}
