// git-crypt's files in a worktree. The key stays in the operator's git folder, and a file is decrypted only
// if the config gives it to sessions.
import { existsSync, readFileSync } from "node:fs";
import { symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { pathMatcher } from "../core/paths";
import { digest } from "../system/fingerprint";
import { splitEntries } from "../system/globs";
import { remove } from "../system/remove";
import { namesIn, statsAt } from "./disk";
import type { Repository } from "./repository";
import { entries } from "./tree-entries";

/** The entries of the config's `copy`, or "all" where no sandbox keeps a session from the key anyway. */
export type Decrypted = string[] | "all";

/** In a worktree's git folder. */
const FILTER = "millwright-git-crypt";

/** The filter for each key that the repository is unlocked with. */
function filtersOf({ gitDir }: Pick<Repository, "gitDir">): { name: string; flag: string }[] {
  const folder = join(gitDir, "git-crypt", "keys");
  return (existsSync(folder) ? namesIn(folder) : [])
    .filter((key) => /^[\w-]+$/.test(key))
    .map((key) =>
      key === "default"
        ? { name: "git-crypt", flag: "" }
        : { name: `git-crypt-${key}`, flag: `--key-name=${key}` },
    );
}

export function isUnlocked(repository: Pick<Repository, "gitDir">): boolean {
  return filtersOf(repository).length > 0;
}

/** Settings that put the filter below in the place of git-crypt's own. */
export function gitCryptSettings(repository: Repository, worktreeGitDir: string): string[] {
  const filters = filtersOf(repository);
  if (filters.length === 0 || !existsSync(join(worktreeGitDir, FILTER))) return [];
  return filters.flatMap(({ name, flag }) =>
    ["clean", "smudge"].map(
      (way) => `filter.${name}.${way}=sh "$GIT_DIR/${FILTER}" ${way} %f ${flag}`,
    ),
  );
}

/** The operator's encrypted files, by whether a worktree has them in plain text. */
export async function encryptedFiles(
  repository: Repository,
  decrypted: Decrypted,
): Promise<{ open: string[]; closed: string[] }> {
  const specs = filtersOf(repository).map(({ name }) => `:(attr:filter=${name})`);
  const all = specs.length > 0 ? await repository.git.list(["ls-files", "-z", ...specs]) : [];
  if (decrypted === "all") return { open: all, closed: [] };
  const { wanted, excluded } = splitEntries(decrypted);
  const [isWanted, isExcluded] = [pathMatcher(wanted), pathMatcher(excluded)];
  const isOpen = (path: string): boolean => isWanted(path) && !isExcluded(path);
  return { open: all.filter(isOpen), closed: all.filter((path) => !isOpen(path)) };
}

/**
 * It goes by a file's content and not its path, or a builder could copy a closed file over an open one. `own`
 * lists what it has encrypted itself, which a builder has written and so may read again.
 */
function filterScript(blobs: string[] | "all", own: string): string {
  const isOpen =
    blobs === "all"
      ? "true"
      : `case $blob in ${["none", ...blobs].join("|")}) ;; *) grep -qsx $blob "$own" ;; esac`;
  return `set -e
way=$1 path=$2 own=${quote([own])}
shift 2
file=$(mktemp "$GIT_DIR/${FILTER}-XXXXXX")
trap 'rm -f "$file" "$file.out"' EXIT
cat > "$file"
blob=$(git hash-object --no-filters "$file")
if test $way = smudge; then
  if ${isOpen}; then git-crypt smudge "$@" < "$file"; else cat "$file"; fi
elif test "$(head -c 10 "$file" | tr '\\0' _)" != _GITCRYPT_; then
  git-crypt clean "$@" < "$file" > "$file.out"
  git hash-object --no-filters "$file.out" >> "$own"
  cat "$file.out"
elif test $blob = "$(git rev-parse -q --verify ":0:$path")"; then
  cat "$file"
else
  printf '%s holds encrypted text that was edited or moved. Name the file under "copy" in the config to have it decrypted.\\n' "$path" >&2
  exit 1
fi
`;
}

async function openBlobs(
  repository: Repository,
  trunk: string,
  decrypted: Decrypted,
): Promise<string[] | "all"> {
  if (decrypted === "all") return decrypted;
  const { open, closed } = await encryptedFiles(repository, decrypted);
  const all = open.length > 0 ? await entries(repository.git, ["-r", trunk]) : [];
  const blobsAt = (paths: Set<string>): string[] =>
    all.filter(({ path }) => paths.has(path)).map(({ id }) => id);
  const hidden = new Set(blobsAt(new Set(closed)));
  return blobsAt(new Set(open)).filter((id) => !hidden.has(id));
}

/** Call it before a worktree is filled. It removes `index` if the files must be written again. */
export async function prepareGitCrypt(
  repository: Repository,
  place: { path: string; gitDir: string; index: string },
  { trunk, decrypted }: { trunk: string; decrypted: Decrypted },
): Promise<void> {
  const file = join(place.gitDir, FILTER);
  const own = join(dirname(place.path), `encrypted-${digest(decrypted)}`);
  const script = isUnlocked(repository)
    ? filterScript(await openBlobs(repository, trunk, decrypted), own)
    : "";
  if (script === (existsSync(file) ? readFileSync(file, "utf8") : "")) return;
  await remove(place.index);
  // git-crypt looks for its key in the worktree's own git folder.
  const link = join(place.gitDir, "git-crypt");
  if (!statsAt(link)) await symlink(join("..", "..", "git-crypt"), link, "junction");
  await writeFile(file, script);
}
