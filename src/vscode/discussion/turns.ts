// Turns a task's conclusions and messages into what the discussion page shows.
import { parsePlan } from "../../core/plans/table";
import { isWanted, prerequisites } from "../../core/plans/plan";
import { fieldLabel } from "../../core/text";
import type { ConclusionView, Entry } from "../../engine/api/views/discussion";
import type { Conclusion, PlanView, Turn } from "./messages";

const HEADING = /^#{1,3} +/;

/** Uses the engine's parser, so the page shows exactly what would be filed. */
function planView(markdown: string): PlanView {
  const { plan } = parsePlan(markdown);
  const rows = plan.intro.split("\n");
  const phases = plan.tasks.map(({ phase }) => phase);
  // The parser leaves phase headings in the introduction. The page shows them above their tasks.
  const headings = rows.filter(
    (row) => HEADING.test(row) && phases.includes(row.replace(HEADING, "")),
  );
  const tasks = plan.tasks.map((task, at) => {
    const { number, title, phase, body, value = null, criteria, patterns, allow } = task;
    const opensPhase = ![phases[at - 1], plan.title, ""].includes(phase);
    const after = prerequisites(plan, task);
    const facts = !isWanted(task)
      ? [task.isTicked ? "done already" : "left out"]
      : [task.workflow, task.size, after.length > 0 && `after ${after.join(", ")}`];
    return {
      number,
      title,
      body,
      value,
      criteria,
      patterns,
      allow,
      heading: opensPhase ? phase : null,
      facts: facts.filter((fact) => typeof fact === "string"),
    };
  });
  const intro = rows.filter((row) => !headings.includes(row)).join("\n");
  return { title: plan.title, intro: intro.trim(), tasks };
}

/** Parallel conclusions get the numbers that the next phase's prompt gave them. */
function conclusionOf(conclusion: ConclusionView, at: number, all: ConclusionView[]): Conclusion {
  const { seat, model, lineage, summary, fields } = conclusion;
  const plan = conclusion.plan === null ? null : planView(conclusion.plan);
  const number = all.length > 1 ? `No. ${at + 1}` : null;
  // A plan holds its own title and summary.
  const { title: _, ...besidesTitle } = fields;
  return {
    name: seat === null ? number : fieldLabel(seat),
    author: model === null ? "edited by you" : [model, lineage].filter(Boolean).join(" · "),
    summary: plan ? "" : summary,
    fields: plan ? besidesTitle : fields,
    plan,
  };
}

export function turnOf(entry: Entry): Turn {
  if (entry.kind === "message") return entry;
  const heading = [fieldLabel(entry.phase), entry.item?.title].filter(Boolean).join(": ");
  return { kind: "round", heading, voices: entry.conclusions.map(conclusionOf) };
}
