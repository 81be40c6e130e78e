// A model turns the task's criteria into flows, and the browser runs them.
import * as z from "zod";
import { type Flow, flowFault, stepSchema, stepWords, WIDTHS } from "../../core/browser/plan";
import { type Capture, type Scene, sceneTitle } from "../../core/browser/report";
import { bullets, fenced, section, sections } from "../../core/markdown";
import { clip, oneLine, plural } from "../../core/text";
import { type Criterion, proseOf } from "../../core/contract";
import { taskText } from "../../core/workflows/prompt";
import { IDLE } from "../../core/verdicts/skips";
import type { Gate, GateInput, GateResult } from "../gate";
import { generalFinding, verdictOn } from "../review/opinion";
import { lastReview } from "../review/prompt";
import { inWords, sortFaults } from "./faults";
import { drive, driven, failureWords, hasBrowser, inspect, type Inspected } from "./gate";

const ROLE = "qa";
const MAX_FLOWS = 5;
const MAX_OUTLINE_CHARACTERS = 40_000;

const proposalSchema = z.object({
  summary: z.string(),
  flows: z
    .array(
      z.object({
        name: z.string().min(1).max(80),
        as: z.string().optional(),
        width: z.enum(WIDTHS).optional(),
        steps: z.array(stepSchema),
      }),
    )
    .max(MAX_FLOWS),
});

/** The result of one set of proposed flows. */
type Run = {
  kind: "run";
  summary: string;
  passed: Flow[];
  /** Those that could not be run at all. */
  unsound: string[];
  failed: { flow: Flow; faults: string[]; outline: string }[];
};

function promptFor(input: GateInput, { plan, after }: Inspected, asked: Criterion[]): string {
  const outlines = after.scenes.map((scene) => `On ${sceneTitle(scene)}:\n${scene.outline}`);
  return sections(
    taskText(input.assignment),
    section("Criteria to try", asked.map(({ id }) => id).join(", ")),
    section("Users who can sign in", bullets(Object.keys(plan.users))),
    section("Flows that already run", bullets(plan.flows.map(({ name }) => name))),
    section("What the pages hold", fenced(clip(outlines.join("\n\n"), MAX_OUTLINE_CHARACTERS))),
    section("Your flows that failed in the last round", lastReview(input, "The QA flow")),
  );
}

function secondChance({ passed, unsound, failed }: Run): string {
  const failures = failed.map(({ flow, faults, outline }) =>
    sections(JSON.stringify(flow), bullets(faults), `The page then held:\n${outline}`),
  );
  return section(
    "Some of your first flows failed",
    sections(
      "Give the whole list again. Correct a flow that was mistaken. Keep one that shows a real fault.",
      fenced(sections(bullets(unsound), ...failures, `These passed: ${JSON.stringify(passed)}`)),
    ),
  );
}

/** Trunk is driven only if its faults could excuse one. A step that fails is never excused. */
function runFlows(inspected: Inspected, summary: string, proposed: Flow[]): Run | GateResult {
  const { rules, before, later } = inspected;
  const faultOf = (flow: Flow, at: number): string | undefined =>
    proposed.findIndex(({ name }) => name === flow.name) < at
      ? "two flows have this name"
      : flowFault(flow, Object.keys(rules.users));
  const unsound = proposed.flatMap((flow, at) => {
    const fault = faultOf(flow, at);
    return fault ? `The QA flow "${flow.name}" was not run: ${fault}.` : [];
  });
  const flows = proposed.filter((flow, at) => !faultOf(flow, at));
  const run: Run = { kind: "run", summary, passed: [], unsound, failed: [] };
  if (flows.length === 0) return run;

  const plan = { ...inspected.plan, pages: [], flows };
  const onChange = driven(later.shift());
  if (!onChange) return drive("after", plan);
  if ("failure" in onChange) {
    const because = `The application did not run a second time. ${failureWords(onChange.failure)}`;
    return { kind: "failed", because, next: sections(because, fenced(onChange.failure.tail)) };
  }
  const { scenes } = onChange.capture;
  const freshIn = (scene: Scene, trunk: Capture | null): string[] => {
    const steps = scene.faults.filter(({ kind }) => kind === "flow");
    if (steps.length > 0) return steps.map(({ text }) => text);
    const known = [...(trunk?.scenes ?? []), ...(before?.scenes ?? [])];
    return inWords(sortFaults(scene, { browser: "", scenes: known }, rules.ignore).fresh);
  };
  const mayBeOld = (scene: Scene): boolean =>
    scene.faults.every(({ kind }) => kind !== "flow") && freshIn(scene, null).length > 0;
  let trunk: Capture | null = null;
  if (before && scenes.some(mayBeOld)) {
    const onTrunk = driven(later.shift());
    if (!onTrunk) return drive("before", plan);
    if ("capture" in onTrunk) trunk = onTrunk.capture;
  }
  for (const flow of flows) {
    const scene = scenes.find(({ name }) => name === flow.name);
    const faults = scene ? freshIn(scene, trunk) : ["It was not run."];
    if (faults.length === 0) run.passed.push(flow);
    else run.failed.push({ flow, faults, outline: scene?.outline ?? "" });
  }
  return run;
}

/** The role may drop a flow that it got wrong, but also one that showed a real fault. */
function withdrawn(first: Run, { passed, failed }: Run): string[] {
  const names = [...passed, ...failed.map(({ flow }) => flow)].map(({ name }) => name);
  return first.failed
    .filter(({ flow }) => !names.includes(flow.name))
    .map(
      ({ flow, faults }) => `The QA flow "${flow.name}" failed, and was withdrawn. ${faults[0]}`,
    );
}

function verdictOf(last: Run, first = last): GateResult {
  const { summary, passed, unsound, failed } = last;
  const notVerified = [...unsound, ...withdrawn(first, last)];
  if (passed.length + failed.length === 0) {
    const because = `The QA role proposed no flow that could be run. ${clip(oneLine(summary), 200)}`;
    return { kind: "skipped", because, notVerified };
  }
  const findings = failed.map(({ flow, faults }) => {
    const steps = flow.steps.map(stepWords).join(", ");
    return generalFinding(
      `The QA flow "${flow.name}" failed. ${faults.join(" ")} Its steps: ${steps}.`,
    );
  });
  const request = { role: "QA role", examined: plural(passed.length, "proposed flow") };
  return verdictOn(request, findings, { flows: passed, notVerified });
}

export const qaFlows: Gate<"qa-flows"> = {
  name: "qa-flows",
  isOpinion: true,
  existsUnder: hasBrowser,
  idleBecause({ rules, assignment }) {
    if (!rules.browser?.qa) return IDLE.noQa;
    return proseOf(assignment.criteria).length === 0 && IDLE.noProseCriterion;
  },
  async judge(input) {
    if (!input.rules.browser?.qa) return { kind: "skipped", because: IDLE.noQa };
    const asked = proseOf(input.assignment.criteria);
    if (asked.length === 0) return { kind: "skipped", because: IDLE.noProseCriterion };
    const inspected = await inspect(input);
    if (inspected.kind !== "inspected") return inspected;

    const attempt = (prompt: string): Run | GateResult | undefined => {
      const result = inspected.later.shift();
      if (result?.kind !== "agents") {
        const asking = { role: ROLE, prompt, conclusion: proposalSchema, mayBeUnknown: true };
        return { kind: "needsRuns", requests: [{ kind: "agents", ...asking }] };
      }
      const proposal = proposalSchema.safeParse(result.replies[0]?.output).data;
      if (!proposal) return undefined;
      const flows = proposal.flows.map(({ name, as, width = "desktop", steps }) => {
        return { name: oneLine(name) || "unnamed", as, width, steps, ignore: [] };
      });
      return runFlows(inspected, proposal.summary, flows);
    };
    const prompt = promptFor(input, inspected, asked);
    const first = attempt(prompt);
    if (!first) return { kind: "skipped", because: "The QA role gave no answer." };
    if (first.kind !== "run") return first;
    if (first.failed.length + first.unsound.length === 0) return verdictOf(first);
    // A flow that fails may be the model's mistake, so it gets one more try before the builder is sent back.
    const second = attempt(sections(prompt, secondChance(first))) ?? first;
    return second.kind === "run" ? verdictOf(second, first) : second;
  },
};
