// What a builder is told of the code before it starts: a slice of the map, and the concept sweep.
import { fenced, section, sections } from "../../../core/markdown";
import { messageOf } from "../../../core/refusal";
import type { Task } from "../../../core/tasks/task";
import { listed } from "../../../core/text";
import type { Assignment } from "../../../core/workflows/prompt";
import type { Phase } from "../../../core/workflows/workflow";
import { conceptSweep } from "../../../gates/concept-sweep/gate";
import { placeList, sweepFor } from "../../../gates/concept-sweep/sweep";
import { filesWith, treeAt } from "../../../git/trees";
import { digest } from "../../../system/fingerprint";
import { MapCache } from "../../map/cache";
import { awaitMap, ENGINE_TIMEOUT_MS, mapOf } from "../../map/refresh";
import { sliceLines, sliceOf } from "../../map/slice";
import type { ProjectContext } from "../../state/project-context";
import { TaskCache } from "../../state/task-cache";
import { logTaskEvent } from "../../state/transitions";
import { assignmentOf } from "./assignment";

const SLICE_LEAD =
  "These files of trunk share the most words with the task, and each has some of its definitions by line. They are a place to start, and may be the wrong ones.";
const SWEEP_LEAD =
  "Change each line, or give its path, its line as numbered here and your reason under `unchanged` in your report. A gate checks this. Give an empty list if you changed them all.";

async function sliceText(
  context: ProjectContext,
  task: Task,
  words: Assignment,
  tree: string,
): Promise<string> {
  let fault = await awaitMap(context, tree);
  const text = [words.title, words.body, ...words.criteria].join("\n");
  const lines = await MapCache.with(mapOf(context), ENGINE_TIMEOUT_MS, (cache) =>
    cache.tree === null ? [] : sliceLines(sliceOf(cache, text, context.config.tests.paths)),
  ).catch((error: unknown) => {
    fault ??= messageOf(error);
    return [];
  });
  if (fault !== undefined) {
    const what = lines.length > 0 ? "an older code map" : "no code map";
    const event = `Going on with ${what}. ${fault}`;
    logTaskEvent(context, task, event);
  }
  return lines.length > 0 ? sections(SLICE_LEAD, fenced(lines.join("\n"))) : "";
}

async function sweepText(
  context: Pick<ProjectContext, "config" | "repository">,
  assignment: Assignment,
  tree: string,
): Promise<string> {
  const { git } = context.repository;
  const { swept, tooCommon, places } = await sweepFor({
    assignment,
    rules: context.config,
    before: treeAt(git, { tree }),
    filesWith: (pattern) => filesWith(git, tree, pattern),
  });
  if (places.length === 0) return "";
  return sections(
    `The task names ${listed(swept, swept.length)}. This is where trunk's live code has that, in any letter case. ${SWEEP_LEAD}`,
    fenced(placeList(places)),
    tooCommon.length > 0 && `Too common to list, so search for yourself: ${listed(tooCommon)}.`,
  );
}

/** A round's start takes several steps, and each asks for these notes. */
const mapNotes = new TaskCache<string>();

export function codeMapNotes(
  context: ProjectContext,
  task: Task,
  phase: Phase,
  trunkTree: string,
): Promise<string> {
  const assignment = assignmentOf(context.store, task, phase);
  const { attempt } = task.progress;
  const key = digest([trunkTree, attempt, assignment, phase.gates, context.config.tests]);
  return mapNotes.get(context, task.id, key, async () => {
    const slice = await sliceText(context, task, assignment, trunkTree);
    const isSwept = phase.gates.includes(conceptSweep.name);
    const sweep = isSwept ? await sweepText(context, assignment, trunkTree) : "";
    return sections(section("From the code map", slice), section("Concept sweep", sweep));
  });
}
