// The set-up command and the checks, one session each.
import { existsSync, utimesSync } from "node:fs";
import { type Asker, type Denial, grantHint, refusalHint } from "../../core/decisions/access";
import type { Task } from "../../core/tasks/task";
import { type CheckFailure, failureOutput, subjectOf } from "../../core/verdicts/checks";
import type { Place } from "../../git/worktree";
import { hiddenSiblings } from "../../sessions/access/confinement";
import { grantsOf } from "../../sessions/access/host";
import { secretValue, wantedSecrets } from "../../sessions/access/setup-secrets";
import { commandSpec, type SetupKind } from "../../sessions/command-spec";
import type { Session } from "../../store/sessions";
import type { Store } from "../../store/store";
import { type ProjectContext, whenFilesChange } from "../state/project-context";
import { type Halt, pending, ready, type Step, waitFor } from "../state/step";
import { deniedHalt, isRefused } from "./denials";
import { interruptedHalt, launch, type Launch } from "./launch";
import { type Leased, release, worktreePath } from "./pool";

/** With a null `check` it installs packages, and `setup` says on whose files. */
export type Command = Pick<CheckFailure, "check" | "command"> & { setup?: SetupKind } & Pick<
    Asker,
    "isTrunks"
  >;

export type Adapt = (spec: Launch["spec"]) => Launch["spec"];

/** A shell's codes for "cannot be executed" and "not found". */
const CANNOT_RUN_CODES = new Set([126, 127]);

function keyOf(worktree: Leased, { check, setup }: Omit<Command, "command">): string {
  return `${worktree.lease.id} ${check === null ? `setup ${setup}` : `check ${check}`}`;
}

/** On a worker, set-up and all the checks are one session. */
export function remoteChecksKey({ lease }: Leased): string {
  return `${lease.id} checks on a worker`;
}

export function checkSessions(store: Store, worktree: Leased, checks: string[]): Session[] {
  const keys = checks.map((check) => keyOf(worktree, { check }));
  return [...keys, remoteChecksKey(worktree)].flatMap((key) => store.sessions.withKey(key) ?? []);
}

function missingSecret(context: ProjectContext, { setup }: Command): Halt | undefined {
  const wanted = setup === "trunk" || setup === "packages" ? grantsOf(context).setupSecrets : [];
  const name = wanted.find((one) => secretValue(context, one) === undefined);
  if (name === undefined) return undefined;
  return waitFor({
    because: `Set-up may use the secret ${name}, and the engine does not have it.`,
    next: `Run "Millwright: Store a Secret for Set-up" in the editor, or export ${name} and restart the engine.`,
    wake: whenFilesChange([context.home.settingsFile]),
  });
}

/** A secret may reach the leading window only after the settings that name it have woken the task. */
export function wakeWaitsForSecrets({ home }: Pick<ProjectContext, "home">): void {
  if (existsSync(home.settingsFile)) utimesSync(home.settingsFile, new Date(), new Date());
}

export async function startCommand(
  context: ProjectContext,
  task: Task | null,
  worktree: Leased,
  place: Place,
  run: Command & { base: string; subject?: string; adapt?: Adapt },
): Promise<Halt> {
  const activity =
    run.check === null
      ? (run.subject ?? "Setting up a worktree")
      : `Checking ${run.subject}: ${run.check}`;
  const { adapt = (spec) => spec } = run;
  const missing = missingSecret(context, run);
  if (missing) return missing;
  const { spec, secrets } = commandSpec(context, place, {
    ...run,
    timeMs: context.config.checkTimeout,
  });
  return launch(context, task, {
    record: { key: keyOf(worktree, run), worktreeId: worktree.id, activity, edits: false },
    round: task?.progress.rounds ?? 0,
    secrets,
    spec: adapt(spec),
  });
}

/** How the command ended under this lease: null for success, undefined if it has not been run. */
export function commandResult(
  context: ProjectContext,
  worktree: Leased,
  run: Command,
): Step<CheckFailure | null> | undefined {
  const session = context.store.sessions.withKey(keyOf(worktree, run));
  return session && resultOf(context, worktree, session, run);
}

/** A denial that the operator has not yet been asked about is no verdict on the code. */
function failedOrDenied(
  context: ProjectContext,
  worktree: Leased,
  session: Session,
  failure: CheckFailure,
  { denied = [], isTrunks }: { denied?: Denial[]; isTrunks?: boolean },
): Step<CheckFailure> {
  const secrets = failure.check === null ? wantedSecrets(context, failure.tail) : [];
  const path = worktreePath(context, context.project, worktree);
  const denials = [
    ...(isTrunks ? hiddenSiblings(context, path) : []),
    ...denied,
    ...secrets.map((subject): Denial => ({ grant: "setupSecrets", subject })),
  ];
  const who = failure.check === null ? "Set-up" : subjectOf(failure);
  const about = { who, isTrunks, detail: failureOutput(failure) };
  const halt = context.mayAsk && deniedHalt(context, session, denials, about);
  if (halt) {
    release(context.store, worktree);
    return halt;
  }
  if (denials.length === 0) return ready(failure);
  const hints = denials.map((denial) =>
    isRefused(context.store, context.project.id, denial) ? refusalHint(denial) : grantHint(denial),
  );
  return ready({ ...failure, couldNotRun: true, hint: hints.join(" ") });
}

export function resultOf(
  context: ProjectContext,
  worktree: Leased,
  session: Session,
  { check, command, isTrunks }: Command,
): Step<CheckFailure | null> {
  const { outcome } = session;
  switch (outcome?.kind) {
    case undefined:
      return pending;
    case "exited": {
      if (outcome.code === 0) return ready(null);
      const { code, tail, hint, denials } = outcome;
      const couldNotRun = CANNOT_RUN_CODES.has(code) || hint !== null;
      const failure = { check, command, how: `exited with code ${code}.`, couldNotRun, tail, hint };
      return failedOrDenied(context, worktree, session, failure, { denied: denials, isTrunks });
    }
    case "failed": {
      const { because, tail, denials } = outcome;
      const how = `did not finish. ${because}`;
      const failure = { check, command, how, couldNotRun: false, tail, hint: null };
      return failedOrDenied(context, worktree, session, failure, { denied: denials, isTrunks });
    }
    case "cannotRun": {
      const wake = whenFilesChange([context.home.settingsFile]);
      return waitFor({ because: outcome.because, next: outcome.next, wake });
    }
    default:
      // It said nothing about the code. A new lease starts again from a clean checkout.
      release(context.store, worktree);
      return interruptedHalt(session, `"${session.activity}"`);
  }
}
