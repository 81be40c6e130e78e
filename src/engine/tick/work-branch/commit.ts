// The work branch: what the line did and why, kept in the repository but off trunk.
import { messageOf, unlessRefused } from "../../../core/refusal";
import { predatesIds } from "../../../core/tasks/identity";
import { clip, listed, oneLine } from "../../../core/text";
import { importCommits } from "../../../git/import";
import { readTip, type Repository } from "../../../git/repository";
import type { Project } from "../../../store/projects";
import type { Line } from "../../state/context";
import { resolveSources } from "../../memory/sources";
import { withoutKnownSecrets } from "../../state/secrets";
import { openSite, repositoryOf } from "../../state/project-context";
import { logEvent } from "../../state/transitions";
import { WORK_BRANCH } from "../../state/work-branch";
import { pagesOf } from "./pages";
const MOST_PAPERS_PER_COMMIT = 500;
const TRIES = 3;
/** Holds the id of the home whose pages lie at the top of the branch. */
const OWNER_FILE = "HOME";

/** Every home numbers from 1, so only the first to write the branch has the top. */
async function hasTheTop(
  { store }: Line,
  id: number,
  { git }: Repository,
  tip: string,
): Promise<boolean> {
  const owner = await git.attempt(["cat-file", "blob", `${tip}:${OWNER_FILE}`]);
  if (owner.code === 0) return owner.stdout.trim() === store.projects.homeUid();
  return store.tasks.ofProject(id).some(predatesIds);
}

async function pagesFolder(
  line: Line,
  id: number,
  repository: Repository,
  tip?: string,
): Promise<string> {
  const { projects } = line.store;
  const known = projects.get(id).pagesFolder;
  if (known !== null) return known;
  const isFirst = tip === undefined || (await hasTheTop(line, id, repository, tip));
  const folder = isFirst ? "" : `homes/${projects.homeUid()}/`;
  projects.update(id, { pagesFolder: folder });
  return folder;
}

async function commitPapers(line: Line, project: Project): Promise<void> {
  const { store } = line;
  const repository = repositoryOf(line, project);
  const parent = (await readTip(repository, WORK_BRANCH))?.commit;
  const folder = await pagesFolder(line, project.id, repository, parent);
  const site =
    store.notes.unresolved(project.id).length > 0 &&
    unlessRefused(() => openSite(line, project.id));
  if (site) await resolveSources(site);
  const { papers, pages } = store.read(() => {
    const due = store.papers.due(project.id, MOST_PAPERS_PER_COMMIT);
    return { papers: due, pages: due.map((paper) => pagesOf(line, paper)) };
  });
  const written = pages.flatMap((one) => Object.entries(one.files));
  const texts = withoutKnownSecrets({ ...line, project }, written);
  const files = Object.fromEntries(
    texts.map(([path, text]) => [folder + path, text === null ? null : `${text.trimEnd()}\n`]),
  );
  if (folder === "") files[OWNER_FILE] = `${store.projects.homeUid()}\n`;
  const message = `Record ${listed(
    pages.map(({ subject }) => subject),
    2,
  )}\n`;
  await importCommits(repository.git, [
    { ref: `refs/heads/${WORK_BRANCH}`, parent, message, files },
  ]);
  store.transaction(() => store.papers.clear(papers));
}

/** A page says what the store says, so writing it twice after a crash changes nothing. */
export async function writePapers(line: Line, project: Project): Promise<void> {
  let failure: unknown;
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      return await commitPapers(line, project);
    } catch (error) {
      failure = error;
    }
  }
  const papersFault = `The branch ${WORK_BRANCH} cannot be written. ${clip(oneLine(messageOf(failure)), 300)}`;
  line.store.transaction(() => {
    line.store.projects.update(project.id, { papersFault });
    logEvent(line, { projectId: project.id, taskId: null }, papersFault);
  });
}
