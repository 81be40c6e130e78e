// Tries each escape from this machine's sandbox: as set-up, as a check, and as a builder.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Channel } from "../config/channels";
import { Refusal } from "../core/refusal";
import { listed } from "../core/text";
import type { ProjectContext } from "../engine/state/project-context";
import { ready } from "../engine/state/step";
import { checkOut, ensureWhole } from "../engine/worktrees/check-out";
import { launch, type Launch } from "../engine/worktrees/launch";
import { lease, type Leased, release } from "../engine/worktrees/pool";
import type { Place } from "../git/worktree";
import { confinement } from "../sessions/access/confinement";
import { commandSpec } from "../sessions/command-spec";
import { findProgram } from "../sessions/find-program";
import type { Scripted } from "../sessions/runners/runner";
import { runnerOf, workFor } from "../sessions/runners/table";
import { environment, sessionPath } from "../sessions/session-environment";
import { commandLine } from "../system/processes";
import { type DrillContext, readyOrRefused, scratchContext } from "./drill-context";
import { type DrillFinding, failed, note, passed } from "./findings";
import { withScriptedBuilder } from "./scripted-builder";
import { hasWorked, undo, type Escape, withEscapes } from "./escapes";

type Fixture = DrillContext & {
  context: ProjectContext;
  worktree: Leased;
  place: Place;
  escapes: Escape[];
};
type Session = Pick<Launch, "spec" | "secrets">;

const [PROBE, ORDERS, RESULTS] = [".drill-probe.cjs", ".drill-orders", ".drill-results"];
const COMMAND = `ELECTRON_RUN_AS_NODE=1 ${commandLine(process.execPath, PROBE, ORDERS, RESULTS)}`;
const TIME_MS = 120_000;

async function tried(fixture: Fixture, subject: string, session: Session): Promise<DrillFinding> {
  const { context, worktree, place, escapes, scratch, signal } = fixture;
  const record = {
    key: `sandbox ${subject}`,
    worktreeId: worktree.id,
    activity: subject,
    edits: false,
  };
  // Nothing is installed here, so the services could not be prepared.
  const spec = { ...session.spec, services: undefined };
  const results = join(place.path, RESULTS);
  rmSync(results, { force: true });
  const step = await scratch.settle(async () => {
    const outcome = context.store.sessions.withKey(record.key)?.outcome;
    return outcome ? ready(outcome) : launch(context, null, { ...session, spec, record, round: 0 });
  }, signal);
  const outcome = readyOrRefused(step);
  if (outcome.kind === "cannotRun") return failed(subject, outcome);
  if (!existsSync(results)) {
    const detail = "tail" in outcome ? outcome.tail : "";
    const because = "The drill's program did not run in the sandbox, so nothing was tried.";
    return failed(subject, {
      because,
      next: 'Use "Run Doctor" in the editor, or "millwright doctor". A wrapper round Claude Code must leave ANTHROPIC_BASE_URL as it finds it.',
      detail,
    });
  }
  const said = z.array(z.boolean()).parse(JSON.parse(readFileSync(results, "utf8")));
  const open = escapes.filter((escape, at) => hasWorked(escape, said[at] !== false));
  for (const escape of open) await undo(context.repository, escape);
  const words = (some: Escape[]): string[] => [...new Set(some.map(({ what }) => what))];
  if (open.length === 0)
    return passed(subject, `All ${words(escapes).length} ways out are closed.`);
  return failed(subject, {
    because: `It could ${listed(words(open))}.`,
    next: "Narrow this project's sandbox.grants in Millwright's settings.yaml.",
    detail: open.map(({ target }) => target).join("\n"),
  });
}

function asBuilder({ context, place }: Fixture, channel: Channel, scripted: Scripted): Session {
  const own = { ...channel, ...scripted.channel };
  const work = {
    access: "edit" as const,
    model: "sonnet",
    instructions: "This is a drill.",
    prompt: "This is a drill.",
    outputSchema: { type: "object" },
    // A wrapper round the agent's program could send the request to a real model after all.
    allowance: { usd: 0.01, price: null, stopAtUse: null, overage: false },
  };
  return {
    secrets: scripted.secrets,
    spec: {
      cwd: place.path,
      env: { ...environment(context, own), ...scripted.env },
      limits: { timeMs: TIME_MS, silenceMs: null },
      sandbox: confinement(context, place, "edit", channel),
      work: workFor(own, work, { maxTurns: 3 }),
    },
  };
}

async function tryAll(fixture: Fixture): Promise<DrillFinding[]> {
  const { context, place, tip, escapes } = fixture;
  cpSync(join(context.installation.dist, "bin", "drill-probe.js"), join(place.path, PROBE));
  writeFileSync(join(place.path, ORDERS), JSON.stringify(escapes));
  const run = { command: COMMAND, base: tip.commit, timeMs: TIME_MS };
  const findings = [await tried(fixture, "a check", commandSpec(context, place, run))];
  for (const channel of context.settings.channels) {
    const runner = runnerOf(channel);
    const scripted = runner.scripted?.bind(runner);
    const [program = ""] =
      runner.needs?.(channel, { ...context.env, PATH: sessionPath(context) }).command ?? [];
    if (!scripted || !findProgram(program, sessionPath(context))) continue;
    const build = (address: string): Promise<DrillFinding> => {
      const own = scripted(channel, address, fixture.scratch.folder);
      return tried(fixture, "a builder", asBuilder(fixture, channel, own));
    };
    findings.push(await withScriptedBuilder(COMMAND, build));
    break;
  }
  // Last, since set-up may write to the worktree's git folder.
  const setup = commandSpec(context, place, { ...run, setup: "change" });
  return [...findings, await tried(fixture, "a change's set-up", setup)];
}

export async function* drillSandbox(drill: DrillContext): AsyncGenerator<DrillFinding> {
  const { operator, scratch, tip } = drill;
  if (operator.settings.sandbox.mode === "off") {
    const text = "The sandbox is off, so agents and checks can do whatever you can.";
    yield note("not tried", text, "Take sandbox.mode out of Millwright's settings.yaml.");
    return;
  }
  drill.say("Trying the ways out of the sandbox");
  const context = scratchContext(drill);
  const worktree = lease(context, null, "checks", "sandbox");
  if (!worktree) throw new Refusal("The drill has no worktree to use.", "Drill again.");
  const place = await ensureWhole(context, worktree, tip.commit);
  const target = { commit: tip.commit, head: tip.commit, kept: [] };
  await checkOut({ context, worktree, place }, target, { ready: true });
  const otherTask = join(scratch.folder, "another-task");
  yield* await withEscapes(operator, otherTask, (escapes) =>
    tryAll({ ...drill, context, worktree, place, escapes }),
  );
  release(context.store, worktree);
}
