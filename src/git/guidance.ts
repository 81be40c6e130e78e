// Reads what a commit holds for agents. A link is followed only to another of the commit's files.
import type { Guidance } from "../core/guidance/guidance";
import { guidanceFiles, readGuidance, resolvedFrom } from "../core/guidance/read";
import { folderHolds } from "../core/paths";
import type { Git } from "./git";
import { entries, entriesAt, type Entry, isPlainFile } from "./tree-entries";
import { textsOf } from "./trees";

const LINK_MODE = "120000";
const MAY_BE_GUIDANCE = /(^|[/\t])(\.claude(\/|$)|(CLAUDE|AGENTS)[\w.]*\.md$)/i;

/** The files that the links lead to, under the links' own paths. */
async function throughLinks(git: Git, tree: string, links: Entry[]): Promise<Entry[]> {
  const all = links.length > 0 ? await entries(git, ["-r", tree]) : [];
  return [...(await textsOf(git, links))].flatMap(([link, written]) => {
    const target = resolvedFrom(link, written);
    if (!target) return [];
    const behind = all.filter(({ path }) => folderHolds(target, path));
    return behind.map((entry) => ({ ...entry, path: link + entry.path.slice(target.length) }));
  });
}

export async function guidanceAt(git: Git, tree: string): Promise<Guidance> {
  const named = await entries(git, ["-r", tree], MAY_BE_GUIDANCE);
  const links = named.filter(({ mode }) => mode === LINK_MODE);
  const files = [...named, ...(await throughLinks(git, tree, links))].filter(isPlainFile);
  const paths = files.map(({ path }) => path).filter((path) => MAY_BE_GUIDANCE.test(path));
  return readGuidance(guidanceFiles(paths), async (wanted) => {
    const known = files.filter(({ path }) => wanted.includes(path));
    // An instruction file may import any other.
    const others = wanted.filter((path) => !known.some((one) => one.path === path));
    return textsOf(git, [...known, ...(await entriesAt(git, tree, others)).filter(isPlainFile)]);
  });
}
