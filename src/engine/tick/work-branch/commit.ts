// The work branch: what Millwright did and why, kept in the repository but off trunk.
import { messageOf, unlessRefused } from "../../../core/refusal";
import { predatesIds } from "../../../core/tasks/task";
import { clip, listed, oneLine } from "../../../core/text";
import { importCommits } from "../../../git/fast-import";
import { readTip, type Repository } from "../../../git/repository";
import type { Project } from "../../../store/projects";
import type { Store } from "../../../store/store";
import { resolveSources } from "../../memory/writing";
import type { HomeContext } from "../../state/context";
import { openProject, repositoryOf } from "../../state/project-context";
import { withoutKnownSecrets } from "../../state/secrets";
import { logProjectEvent } from "../../state/transitions";
import { WORK_BRANCH } from "../../state/work-branch";
import { pagesOf } from "./pages";
const MAX_PAGES_PER_COMMIT = 500;
const TRIES = 3;
/** Holds the id of the home whose pages lie at the top of the branch. */
const OWNER_FILE = "HOME";

/** Whether this home owns the branch's top folder. Only one can, as each numbers from 1. */
async function ownsTopFolder(
  store: Store,
  id: number,
  { git }: Repository,
  tip: string,
): Promise<boolean> {
  const owner = await git.attempt(["cat-file", "blob", `${tip}:${OWNER_FILE}`]);
  if (owner.code === 0) return owner.stdout.trim() === store.projects.homeUid();
  return store.tasks.ofProject(id).some(predatesIds);
}

async function pagesFolder(
  store: Store,
  id: number,
  repository: Repository,
  tip?: string,
): Promise<string> {
  const { projects } = store;
  const known = projects.get(id).pagesFolder;
  if (known !== null) return known;
  const isFirst = tip === undefined || (await ownsTopFolder(store, id, repository, tip));
  const folder = isFirst ? "" : `homes/${projects.homeUid()}/`;
  projects.update(id, { pagesFolder: folder });
  return folder;
}

async function commitPages(homeContext: HomeContext, project: Project): Promise<void> {
  const { store } = homeContext;
  const repository = repositoryOf(homeContext, project);
  const parent = (await readTip(repository, WORK_BRANCH))?.commit;
  const folder = await pagesFolder(store, project.id, repository, parent);
  const context =
    store.notes.unresolved(project.id).length > 0 &&
    unlessRefused(() => openProject(homeContext, project.id));
  if (context) await resolveSources(context);
  const { duePages, pages } = store.read(() => {
    const due = store.duePages.due(project.id, MAX_PAGES_PER_COMMIT);
    return { duePages: due, pages: due.map((duePage) => pagesOf(homeContext, duePage)) };
  });
  const written = pages.flatMap((one) => Object.entries(one.files));
  const texts = withoutKnownSecrets({ ...homeContext, project }, written);
  const files = Object.fromEntries(
    texts.map(([path, text]) => [folder + path, text === null ? null : `${text.trimEnd()}\n`]),
  );
  if (folder === "") files[OWNER_FILE] = `${store.projects.homeUid()}\n`;
  const subjects = pages.map(({ subject }) => subject);
  const message = `Record ${listed(subjects, 2)}\n`;
  await importCommits(repository.git, [
    { ref: `refs/heads/${WORK_BRANCH}`, parent, message, files },
  ]);
  store.transaction(() => store.duePages.clear(duePages));
}

/** A page says what the store says, so writing it twice after a crash changes nothing. */
export async function writePages(context: HomeContext, project: Project): Promise<void> {
  let failure: unknown;
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      return await commitPages(context, project);
    } catch (error) {
      failure = error;
    }
  }
  const workBranchFault = `The branch ${WORK_BRANCH} cannot be written. ${clip(oneLine(messageOf(failure)), 300)}`;
  context.store.transaction(() => {
    context.store.projects.update(project.id, { workBranchFault });
    logProjectEvent(context, project.id, workBranchFault);
  });
}
