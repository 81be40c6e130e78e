// Reads what a commit holds for agents. A link is followed only to another of the commit's files.
import type { Guidance } from "../core/guidance/guidance";
import { guidanceFiles, readGuidance, resolvedFrom } from "../core/guidance/read";
import { folderHolds } from "../core/paths";
import type { Git } from "./git";
import { entries, type Entry, isPlainFile } from "./tree-entries";
import { textsOf } from "./trees";

const LINK_MODE = "120000";
const MAY_BE_GUIDANCE = /(^|\/)(\.claude(\/|$)|(CLAUDE|AGENTS)[\w.]*\.md$)/i;

/** The files that the links lead to, under the links' own paths. */
async function throughLinks(git: Git, all: Entry[]): Promise<Entry[]> {
  const links = all.filter(({ mode, path }) => mode === LINK_MODE && MAY_BE_GUIDANCE.test(path));
  return [...(await textsOf(git, links))].flatMap(([link, written]) => {
    const target = resolvedFrom(link, written);
    if (!target) return [];
    const behind = all.filter(({ path }) => folderHolds(target, path));
    return behind.map((entry) => ({ ...entry, path: link + entry.path.slice(target.length) }));
  });
}

export async function guidanceAt(git: Git, tree: string): Promise<Guidance> {
  const all = await entries(git, ["-r", tree]);
  const files = [...all, ...(await throughLinks(git, all))].filter(isPlainFile);
  const paths = files.map(({ path }) => path).filter((path) => MAY_BE_GUIDANCE.test(path));
  return readGuidance(guidanceFiles(paths), (wanted) =>
    textsOf(
      git,
      files.filter(({ path }) => wanted.includes(path)),
    ),
  );
}
