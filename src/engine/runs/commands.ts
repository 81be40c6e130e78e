// The set-up command and the checks, one session each.
import type { Task } from "../../core/tasks/task";
import type { CheckFailure } from "../../core/verdicts/checks";
import type { Place } from "../../git/worktree";
import { commandEnvironment, confinement } from "../../sessions/surroundings";
import type { Session } from "../../store/sessions";
import { type Site, whenFilesChange } from "../site";
import { type Halt, pending, ready, type Step, waitFor } from "../step";
import { cutShort, launch, type Launch } from "./launch";
import { type Leased, release } from "./pool";

/** With a null `check` it installs packages. */
type Command = Pick<CheckFailure, "check" | "command"> & { confined: boolean };

export type Adapt = (spec: Launch["spec"]) => Launch["spec"];

/** A shell's codes for "cannot be executed" and "not found". */
const CANNOT_RUN_CODES = new Set([126, 127]);

function keyOf(worktree: Leased, { check, confined }: Omit<Command, "command">): string {
  return `${worktree.lease.id} ${check === null ? `setup ${confined ? "confined" : "free"}` : `check ${check}`}`;
}

/** On a worker, set-up and all the checks are one session. */
export function remoteChecksKey({ lease }: Leased): string {
  return `${lease.id} checks on a worker`;
}

export function checkSessions(site: Site, worktree: Leased, checks: string[]): Session[] {
  const keys = checks.map((check) => keyOf(worktree, { check, confined: true }));
  return [...keys, remoteChecksKey(worktree)].flatMap(
    (key) => site.store.sessions.withKey(key) ?? [],
  );
}

export function startCommand(
  site: Site,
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
  return launch(site, task, {
    record: { key: keyOf(worktree, run), worktreeId: worktree.id, activity, edits: false },
    round: task?.progress.rounds ?? 0,
    secrets: {},
    spec: adapt({
      cwd: place.path,
      env: commandEnvironment(site, { installs: run.check === null, base: run.base }),
      work: { runner: "shell", command: run.command },
      limits: { timeMs: site.config.checkTimeout, silenceMs: null },
      sandbox: run.confined ? confinement(site, place, "edit") : null,
    }),
  });
}

/** How the command ended under this lease: null for success, undefined if it has not been run. */
export function commandResult(
  site: Site,
  worktree: Leased,
  run: Command,
): Step<CheckFailure | null> | undefined {
  const session = site.store.sessions.withKey(keyOf(worktree, run));
  return session && resultOf(site, worktree, session, run);
}

export function resultOf(
  site: Site,
  worktree: Leased,
  session: Session,
  { check, command }: Omit<Command, "confined">,
): Step<CheckFailure | null> {
  const { outcome } = session;
  switch (outcome?.kind) {
    case undefined:
      return pending;
    case "exited": {
      if (outcome.code === 0) return ready(null);
      const { code, tail, hint } = outcome;
      const couldNotRun = CANNOT_RUN_CODES.has(code) || hint !== null;
      return ready({ check, command, how: `exited with code ${code}.`, couldNotRun, tail, hint });
    }
    case "failed":
      return ready({
        check,
        command,
        how: `did not finish. ${outcome.because}`,
        couldNotRun: false,
        tail: outcome.tail,
        hint: null,
      });
    case "cannotRun": {
      const wake = whenFilesChange([site.home.settingsFile]);
      return waitFor({ because: outcome.because, next: outcome.next, wake });
    }
    default:
      // It said nothing about the code. A new lease starts again from a clean checkout.
      release(site, worktree);
      return cutShort(session, `"${session.activity}"`);
  }
}
