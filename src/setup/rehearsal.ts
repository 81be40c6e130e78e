// Runs a project's set-up and checks on trunk as a task would, and asks about whatever stops them.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Obstacle } from "../core/refusal";
import { readyOrRefused, scratchContext } from "../drills/drill-context";
import { Scratch } from "../drills/scratch";
import { unmetPins } from "../engine/api/views/programs";
import { runChecks } from "../engine/runs/checks";
import type { HomeContext } from "../engine/state/context";
import { openProject, type ProjectContext, trunkTip } from "../engine/state/project-context";
import { wantedSecrets } from "../sessions/access/setup-secrets";
import { writeAtomically } from "../system/atomic-write";
import { real } from "../system/paths";
import type { SetupProposal } from "./proposal";
import { questionAbout, type SetupAnswer, type SetupQuestion, type Stop } from "./questions";

export type RehearsalOptions = {
  /** Leaves the checks out. */
  isSetupOnly?: boolean;
  signal: AbortSignal;
  onActivity: (activity: string) => void;
  /** No answer ends the rehearsal. */
  ask(question: SetupQuestion): Promise<SetupAnswer | undefined>;
};

export type Rehearsal =
  | { kind: "passed"; notes: string[] }
  | { kind: "cancelled" }
  | ({ kind: "stopped"; detail: string } & Obstacle);

/** A set-up that wants another host each time must not keep `init --yes` going for ever. */
const MAX_TRIES = 30;

async function runOnce(
  operator: ProjectContext,
  scratch: Scratch,
  { isSetupOnly, signal, onActivity }: RehearsalOptions,
): Promise<Stop | undefined> {
  const tip = readyOrRefused(await trunkTip(operator));
  const inScratch = scratchContext({ operator, scratch });
  const checks = isSetupOnly ? { "set-up": "true" } : inScratch.config.checks;
  const context = { ...inScratch, config: { ...inScratch.config, checks } };
  // A failure is remembered by its purpose, and each try must run afresh.
  const run = { tip, trunk: tip.commit, purpose: randomUUID(), label: context.trunk };
  const verdict = await scratch.settle(async () => {
    const step = await runChecks(context, null, run);
    for (const { activity } of context.store.sessions.open()) onActivity(activity);
    return step;
  }, signal);
  const { failure } = readyOrRefused(verdict);
  if (!failure) return undefined;
  const outcome = scratch.latest?.outcome;
  const secrets = failure.check === null ? wantedSecrets(context, failure.tail) : [];
  const denials = [
    ...((outcome && "denials" in outcome && outcome.denials) || []),
    ...secrets.map((subject) => ({ grant: "setupSecrets", subject }) as const),
  ];
  return { failure, denials };
}

async function runUntilSettled(
  open: () => ProjectContext,
  scratch: Scratch,
  proposal: SetupProposal,
  options: RehearsalOptions,
): Promise<Rehearsal> {
  for (let tries = 1; ; tries++) {
    const context = open();
    const stop = await runOnce(context, scratch, options);
    if (!stop) return { kind: "passed", notes: unmetPins(context) };
    const question = await questionAbout(context, stop, proposal);
    options.signal.throwIfAborted();
    const answer = tries < MAX_TRIES && (await options.ask(question));
    if (!answer) {
      const next =
        'Tasks wait until that passes. Run "millwright init" at a terminal, or "Set Up This Project", to choose what to do.';
      return { kind: "stopped", because: question.because, detail: question.detail, next };
    }
    answer.apply();
  }
}

/** The config must be written. It has cleaned up however it ends. Throws a refusal. */
export async function rehearse(
  context: HomeContext,
  proposal: SetupProposal,
  options: RehearsalOptions,
): Promise<Rehearsal> {
  const open = (): ProjectContext => openProject(context, proposal.project.id);
  const scratch = await Scratch.open(open());
  try {
    return await runUntilSettled(open, scratch, proposal, options);
  } catch (error) {
    if (options.signal.aborted) return { kind: "cancelled" };
    throw error;
  } finally {
    await scratch.close();
  }
}

/**
 * Gives the answers that `init --yes` may give, and tells each. Changes to the config stand only if
 * the rehearsal then passes, since otherwise the failures may all have one cause.
 */
export async function rehearseUnasked(
  context: HomeContext,
  proposal: SetupProposal,
  options: Omit<RehearsalOptions, "ask">,
  tell: (text: string) => void,
): Promise<Rehearsal> {
  const file = real(proposal.configFile);
  const textNow = (): string => readFileSync(file, "utf8");
  const original = textNow();
  let edited = original;
  const ask = async ({ because, answers }: SetupQuestion): Promise<SetupAnswer | undefined> => {
    const answer = answers.find(({ isAutomatic }) => isAutomatic);
    if (!answer) return undefined;
    const apply = (): void => {
      // The operator may edit it meanwhile.
      const isOurs = textNow() === edited;
      answer.apply();
      if (isOurs) edited = textNow();
      tell(`${because}\nAnswer: ${answer.label}.`);
    };
    return { ...answer, apply };
  };
  let rehearsal: Rehearsal | undefined;
  try {
    rehearsal = await rehearse(context, proposal, { ...options, ask });
    return rehearsal;
  } finally {
    if (rehearsal?.kind !== "passed" && edited !== original && textNow() === edited) {
      writeAtomically(file, original);
      tell("That did not make the checks pass, so the config is as it was first written.");
    }
  }
}
