// The one way to a model: route, start, and validate what comes back.
import * as z from "zod";
import type { Model } from "../../config/settings";
import { outputSchemas } from "../../core/reports";
import type { Change, Task } from "../../core/task";
import { clip, oneLine } from "../../core/text";
import type { Role } from "../../core/workflow";
import type { SessionSpec } from "../../sessions/spec";
import type { Session } from "../../store/sessions";
import type { Line } from "../line";
import { type Site, whenFilesChange } from "../site";
import { type Halt, pending, ready, type Step, waitFor } from "../step";
import { launch } from "./launch";
import { lease } from "./pool";
import { prepare } from "./prepare";
import { confinement, environment, secretsOf } from "./surroundings";

export type AgentRun = {
  /** Tells this run from the attempt's others. */
  name: string;
  role: Role;
  round: number;
  /** What the worktree holds. */
  change: Change;
  prompt: string;
  alongside?: () => void;
};

function keyOf(task: Task, name: string): string {
  return `task ${task.id} attempt ${task.progress.attempt} ${name}`;
}

export function agentSession(line: Line, task: Task, name: string): Session | undefined {
  return line.store.sessions.withKey(keyOf(task, name));
}

/** The first model on the route that has its key. A judge of another lineage goes before any. */
function route(
  site: Site,
  task: Task,
  role: Role,
): Step<{ model: Model; secrets: Record<string, string> }> {
  const listed = site.settings.routing[role.route ?? task.size ?? "medium"];
  const builder = role.access === "read" ? task.progress.builtBy?.lineage : undefined;
  const isOwnKind = ({ lineage }: Model): number => Number(lineage === builder);
  const missing = new Set<string>();
  for (const model of listed.toSorted((a, b) => isOwnKind(a) - isOwnKind(b))) {
    const found = secretsOf(site, model.channel);
    if ("secrets" in found) return ready({ model, secrets: found.secrets });
    missing.add(found.missing);
  }
  return waitFor({
    because: `No model for the ${role.name} has its key: ${[...missing].join(", ")} is not set where the engine runs.`,
    next: 'Set it, then reopen the editor or restart "millwright run".',
    wake: whenFilesChange([site.home.settingsFile]),
  });
}

function workOf(
  site: Site,
  { channel, id }: Model,
  { role, prompt }: AgentRun,
): SessionSpec["work"] {
  // Claude Code refuses zod's default draft.
  const outputSchema = z.toJSONSchema(outputSchemas[role.output], { target: "draft-7" });
  const common = {
    instructions: role.instructions,
    prompt,
    access: role.access,
    model: id,
    outputSchema,
  };
  if (channel.runner === "command")
    return { runner: "command", command: channel.command, ...common };
  const { path: program, userSettings } = channel;
  return {
    runner: "claude",
    program,
    userSettings,
    maxTurns: site.settings.limits.turns,
    ...common,
  };
}

export async function startAgent(site: Site, task: Task, run: AgentRun): Promise<Halt> {
  const { role, change, round } = run;
  const routed = route(site, task, role);
  if (routed.kind !== "ready") return routed;
  const { model, secrets } = routed.value;

  const key = keyOf(task, run.name);
  const worktree = lease(site, task, "agents", `${key} ${change.commit}`);
  if (!worktree) return pending;
  const edits = role.access === "edit";
  const trunk = change.base.commit;
  const prepared = await prepare(site, task, worktree, {
    commit: change.commit,
    trunk,
    head: trunk,
    needsSetup: edits,
  });
  if (prepared.kind !== "ready") return prepared;
  const { place } = prepared.value;

  const { channel, lineage } = model;
  const { time, silence } = site.settings.limits;
  const activity = round > 1 ? `${role.activity} round ${round}` : role.activity;
  return launch(site, task, {
    record: {
      key,
      worktreeId: worktree.id,
      activity,
      role: role.name,
      edits,
      channel: channel.name,
      model: model.id,
      lineage,
    },
    round,
    secrets,
    alongside: run.alongside,
    spec: {
      cwd: place.path,
      env: {
        ...environment(site, channel),
        MILLWRIGHT_ROLE: role.name,
        MILLWRIGHT_TASK: String(task.id),
        MILLWRIGHT_ROUND: String(round),
        MILLWRIGHT_MODEL: model.id,
      },
      work: workOf(site, model, run),
      limits: { timeMs: time, silenceMs: silence },
      sandbox: confinement(site, place, role.access, channel),
    },
  });
}

/** The session's output, if it ran to its end and the output has the right shape. */
export function agentOutput<T>(line: Line, session: Session, schema: z.ZodType<T>): Step<T> {
  const { outcome, role } = session;
  switch (outcome?.kind) {
    case undefined:
      return pending;
    case "finished": {
      const parsed = schema.safeParse(outcome.output);
      if (parsed.success) return ready(parsed.data);
      const fault =
        outcome.output === undefined ? "it gave none" : oneLine(z.prettifyError(parsed.error));
      return {
        kind: "setback",
        because: `The ${role} ended without a valid result: ${clip(fault, 200)}.`,
      };
    }
    case "rateLimited":
      return { kind: "delay", because: outcome.because, untilMs: outcome.resumesAtMs };
    case "outage":
      return { kind: "delay", because: outcome.because, untilMs: null };
    case "cannotRun": {
      const wake = whenFilesChange([line.home.settingsFile]);
      return waitFor({ because: outcome.because, next: outcome.next, wake });
    }
    case "failed":
      return {
        kind: "setback",
        because: `The ${role} did not finish. ${outcome.because}`,
        detail: outcome.tail,
      };
    default:
      return { kind: "setback", because: `The ${role} was cut short.` };
  }
}
