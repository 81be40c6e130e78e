// Gives a session the instructions and skills of the branch that it works for, and never the change's.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import {
  type Guidance,
  guidanceIndex,
  guidanceWords,
  guidesFor,
  guidesText,
} from "../../core/guidance/guidance";
import { type GuidanceFile, readGuidance } from "../../core/guidance/read";
import { sections } from "../../core/markdown";
import type { Task, Tip } from "../../core/tasks/task";
import { roleTitle } from "../../core/titles";
import type { Role } from "../../core/workflows/workflow";
import { guidanceAt } from "../../git/guidance";
import type { Runner } from "../../sessions/runners/runner";
import { runnerOf } from "../../sessions/runners/table";
import { locationOf } from "../../sessions/session-environment";
import type { AgentWork, McpPlan } from "../../sessions/spec";
import { isWithin } from "../../system/paths";
import type { StoreContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { logTaskEvent } from "../state/transitions";

const MAX_REMEMBERED_TASKS = 100;

const latest = new Map<string, { tree: string; guidance: Guidance }>();
const byTask = new Map<string, Guidance>();

/** A reviewer holds a change to the conventions that its builder had, where those are still known. */
export async function trunkGuidance(
  { repository }: Pick<ProjectContext, "repository">,
  { uid }: Task,
  role: Role,
  { tree }: Tip,
): Promise<Guidance> {
  const given = role.access === "edit" ? undefined : byTask.get(uid);
  if (given) return given;
  const known = latest.get(repository.gitDir);
  const guidance = known?.tree === tree ? known.guidance : await guidanceAt(repository.git, tree);
  latest.set(repository.gitDir, { tree, guidance });
  byTask.set(uid, guidance);
  for (const old of [...byTask.keys()].slice(0, -MAX_REMEMBERED_TASKS)) byTask.delete(old);
  return guidance;
}

/** Such a file came with a branch, and must not import what is the operator's. */
async function isTracked(
  { repository }: Pick<ProjectContext, "repository">,
  file: string,
): Promise<boolean> {
  if (!isWithin(file, [repository.root]) || !existsSync(file)) return false;
  const name = `:(icase,literal)${relative(repository.root, file)}`;
  return (await repository.git.run(["ls-files", "--", name])) !== "";
}

/** By channel: what the operator has written for its program, which only its builders get. */
export async function operatorGuidance(
  context: ProjectContext,
  { access }: Role,
): Promise<Map<string, Guidance>> {
  const byChannel = new Map<string, Guidance>();
  for (const channel of access === "edit" ? context.settings.channels : []) {
    const source = runnerOf(channel).ownGuidance?.(locationOf(context, channel));
    if (!source) continue;
    const files: GuidanceFile[] = [];
    for (const file of source.files) if (!(await isTracked(context, file.path))) files.push(file);
    byChannel.set(channel.name, await readGuidance(files, source.read));
  }
  return byChannel;
}

/** In the task's history, unless that says so already. */
export function sayWhatIsGiven(
  context: StoreContext,
  task: Task,
  role: Role,
  guidance: Guidance,
  mcp: McpPlan = { local: [], remote: [] },
): void {
  const servers = [...mcp.local, ...mcp.remote].map(({ name }) => name);
  const words = guidanceWords(guidance, servers);
  const text = `The ${roleTitle(role.name)} is given ${words}.`;
  if (words && !context.store.events.ofTask(task.id).some((event) => event.text === text))
    logTaskEvent(context, task, text);
}

/** `text` goes before the prompt. A runner that can is given the rest, for when it applies. */
export function guidanceWork(
  runner: Runner,
  { access }: Role,
  { guides, skills }: Guidance,
  prompt: string,
  isResumed: boolean,
): { text: string } & Pick<AgentWork, "guides" | "skills"> {
  const now = guidesFor(guides, prompt);
  const later = {
    // A session that is resumed gets no `text`.
    guides: guides.filter((guide) => (isResumed ? guide.paths : !now.includes(guide))),
    skills: access === "edit" ? skills : [],
  };
  const text = guidesText(now);
  if (access === "none") return { text };
  if (runner.ownGuidance) return { text, ...later };
  // A reviewer would read the change's own copy.
  return { text: sections(text, access === "edit" && guidanceIndex(later)) };
}
