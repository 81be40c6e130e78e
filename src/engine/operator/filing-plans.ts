// Files a plan's tasks as one stream. Each gets the plan, and nothing of how it came about.
import { numbered } from "../../core/dispatch";
import { type Plan, type PlannedTask, prerequisites } from "../../core/plan";
import { faultWords, parsePlan } from "../../core/plan-parser";
import { bullets, section, sections } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import { clip, plural } from "../../core/text";
import type { Site } from "../site";
import type { Receipt } from "./command";
import { fileTask, workflowFor } from "./filing";

const MOST_TITLE_CHARACTERS = 300;
const MOST_INTRO_CHARACTERS = 20_000;

/** Throws a refusal that names the lines at fault. */
export function checkedPlan(site: Site, markdown: string): Plan {
  const { plan, faults } = parsePlan(markdown);
  for (const { title, line, workflow, criteria } of plan.tasks) {
    try {
      if (workflow !== undefined) workflowFor(site, { title, workflow, criteria });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push({ line, message: `${error.because} ${error.next.replace(/\.$/, "")}` });
    }
  }
  if (faults.length === 0) return plan;
  throw new Refusal(faultWords(faults), "Correct the plan. Nothing was filed.", "input");
}

function bodyOf(plan: Plan, task: PlannedTask): string {
  const outline = plan.tasks.map((one) => {
    const mark = one === task ? " (this task)" : one.isTicked ? " (done)" : "";
    return `${one.number}. ${clip(one.title, MOST_TITLE_CHARACTERS)}${mark}`;
  });
  const intro =
    plan.intro.length > MOST_INTRO_CHARACTERS
      ? `${clip(plan.intro, MOST_INTRO_CHARACTERS)}\n\n(The rest is left out.)`
      : plan.intro;
  return sections(
    task.title.length > MOST_TITLE_CHARACTERS && task.title,
    task.body,
    section("What a user gains", task.value ?? ""),
    section("Patterns to follow", bullets(task.patterns)),
    section(
      `The plan that it is part of${plan.title && `: ${plan.title}`}`,
      sections(intro, outline.join("\n")),
    ),
  );
}

function freeStream({ store, project }: Site, name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["plan"];
  const stem = words.slice(0, 5).join("-").slice(0, 60);
  let stream = stem;
  for (let n = 2; store.tasks.hasStream(project.id, stream); n++) stream = `${stem}-${n}`;
  return stream;
}

/**
 * `name` names the stream if the plan has no title. With a `key`, filing it again adds nothing.
 * All its tasks wait for those in `after`.
 */
export function filePlan(
  site: Site,
  markdown: string,
  options: { name: string; stream?: string; key?: string; after?: number[] },
): Required<Pick<Receipt, "said" | "taskIds">> {
  const plan = checkedPlan(site, markdown);
  const keyOf = (at: number): string | undefined => options.key && `${options.key} ${at}`;
  const earlier = plan.tasks.flatMap(
    (_, at) => site.store.tasks.withKey(site.project.id, keyOf(at) ?? "")?.id ?? [],
  );
  if (earlier.length > 0)
    return { said: `This plan is already filed, from #${earlier[0]} on.`, taskIds: earlier };

  const stream = options.stream ?? freeStream(site, plan.title || options.name);
  const ids = new Map<number, number>();
  for (const task of plan.tasks.filter(({ isTicked }) => !isTicked)) {
    const { criteria, allow, size, workflow = "feature" } = task;
    const own = prerequisites(plan, task).flatMap((number) => ids.get(number) ?? []);
    const after = own.length > 0 ? own : options.after;
    const title = clip(task.title, MOST_TITLE_CHARACTERS);
    const filing = {
      title,
      body: bodyOf(plan, task),
      criteria,
      allow,
      size,
      workflow,
      stream,
      after,
    };
    ids.set(task.number, fileTask(site, { ...filing, key: keyOf(ids.size) }).id);
  }
  const taskIds = [...ids.values()];
  const said = `Filed ${plural(taskIds.length, "task")} as the stream "${stream}": ${numbered(taskIds.map((id) => ({ id })))}.`;
  return { said, taskIds };
}
