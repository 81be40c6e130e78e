// A commit's check runs. GitHub lists the latest of each suite, and a workflow that starts again makes a
// new suite, so the list also holds runs that a later one has superseded.
import * as z from "zod";
import type { Api } from "../api";
import { unless } from "../errors";
import { listOf, words } from "../shapes";

const checkRun = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: words,
  started_at: words,
  completed_at: words,
  output: z.object({ title: words, summary: words, text: words }),
  app: z.object({ slug: words }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
});
type CheckRun = z.infer<typeof checkRun>;

const workflowRun = z.object({
  check_suite_id: z.number().optional(),
  workflow_id: z.number(),
  event: z.string(),
});

export const isOfActions = ({ app }: CheckRun): boolean => app?.slug === "github-actions";

const suiteOf = ({ check_suite }: CheckRun): number | undefined => check_suite?.id;

/** By suite. Two workflows may each have a job of one name, and neither supersedes the other. */
async function workflowsOf(api: Api, path: string, commit: string): Promise<Map<unknown, string>> {
  const page = z
    .object({ workflow_runs: listOf(workflowRun) })
    .transform((one) => one.workflow_runs);
  const runs = await api
    .list(page, `${path}/actions/runs?head_sha=${commit}`)
    .catch(unless([403, 404], []));
  return new Map(runs.map((run) => [run.check_suite_id, `${run.workflow_id} ${run.event}`]));
}

function supersedes(later: CheckRun, run: CheckRun, workflows: Map<unknown, string>): boolean {
  const workflow = workflows.get(suiteOf(run));
  const isSameSource =
    later.app?.slug === run.app?.slug && workflows.get(suiteOf(later)) === workflow;
  if (later.id <= run.id || !isSameSource) return false;
  if (suiteOf(later) !== undefined && suiteOf(later) === suiteOf(run)) {
    // The jobs of a matrix may share a name, but they start before the others end.
    const ranBeside = run.status !== "completed" || later.started_at < run.completed_at;
    return later.name === run.name && !ranBeside;
  }
  // Where the token may not list workflows, the two may be of different ones.
  if (isOfActions(run) && workflow === undefined) return false;
  // A job that was cancelled before it began may have a name that the later run lacks.
  return later.name === run.name || (workflow !== undefined && run.conclusion === "cancelled");
}

/** A refusal to list them is thrown, as it does not mean "none". */
export async function latestRuns(api: Api, path: string, commit: string): Promise<CheckRun[]> {
  const page = z.object({ check_runs: listOf(checkRun) }).transform((one) => one.check_runs);
  const runs = await api.list(page, `${path}/commits/${commit}/check-runs`);
  const ofActions = runs.filter(isOfActions);
  const isInDoubt =
    new Set(ofActions.map(suiteOf)).size > 1 &&
    ofActions.some(({ conclusion }) => conclusion !== "success");
  const workflows = isInDoubt ? await workflowsOf(api, path, commit) : new Map<unknown, string>();
  return runs.filter((run) => !runs.some((later) => supersedes(later, run, workflows)));
}
