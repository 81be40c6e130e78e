// Starts every agent session: picks the model, and checks quota and budget first.
import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Model } from "../../config/channels";
import type { Grant } from "../../core/capacity/admission";
import { type Guidance, joined } from "../../core/guidance/guidance";
import { sections } from "../../core/markdown";
import type { Change, Task } from "../../core/tasks/task";
import { outputSchemas, schemaFor } from "../../core/workflows/outputs";
import type { Image } from "../../core/workflows/prompt";
import { GOES_ON } from "../../core/workflows/resuming";
import type { Role } from "../../core/workflows/workflow";
import { confinement } from "../../sessions/access/confinement";
import { grantsOf } from "../../sessions/access/host";
import { accountOf, billingOf, usesOwnSignIn } from "../../sessions/billing";
import { secretsOf } from "../../sessions/keys";
import { mcpPlan } from "../../sessions/mcp/plan";
import { runnerOf, workFor } from "../../sessions/runners/table";
import { servicesForBuilder } from "../../sessions/services/plan";
import type { McpPlan, SessionSpec } from "../../sessions/spec";
import { environment, locationOf } from "../../sessions/session-environment";
import type { NewSession, Session } from "../../store/sessions";
import type { Store } from "../../store/store";
import { Capacity, routeOf, waitForCapacity } from "../capacity/capacity";
import { offeredMap } from "../map/refresh";
import { namesAttachment, readableInbox } from "../state/attachments";
import type { ProjectContext } from "../state/project-context";
import { type Halt, pending, ready, type Step, waitFor } from "../state/step";
import { contractHalt } from "../state/work-branch";
import { copiesNote, copyOtherProjects } from "../worktrees/other-projects";
import { lease } from "../worktrees/pool";
import { executorFor } from "./executors";
import { guidanceWork, operatorGuidance, sayWhatIsGiven } from "./guidance";
import { selfCheckEnvironment } from "./self-check";

export type AgentRun = {
  /** Tells this run from the attempt's others. */
  name: string;
  role: Role;
  round: number;
  /** What the worktree holds. */
  change: Change;
  prompt: string;
  images?: Image[];
  /** It goes before the prompt, since it is the same for every task. */
  briefing?: string;
  /** The instructions and skills of its target branch. */
  guidance?: Guidance;
  /** Narrows the shape that the role always has. */
  schema?: z.ZodType;
  /** The names of the route's models that will not do. */
  avoid?: string[];
  /** A later phase or the operator may resume it. */
  isKept?: boolean;
  /** Used only by that model, on a runner that keeps threads. Others get `prompt`. */
  resumes?: { model: string; threadId: string; prompt: string };
  /** Another session of its task runs, so it settles for a share of the task's budget. */
  isBeside?: boolean;
  alongside?: () => void;
};

function keyOf(task: Task, name: string): string {
  return `task ${task.id} attempt ${task.progress.attempt} ${name}`;
}

export function agentSession(store: Store, task: Task, name: string): Session | undefined {
  return store.sessions.withKey(keyOf(task, name));
}

const EFFORTS = { small: "low", medium: undefined, large: "high" } as const;

function resumedBy({ resumes }: AgentRun, { model }: Grant<Model>): AgentRun["resumes"] {
  return resumes?.model === model.name ? resumes : undefined;
}

function workOf(
  context: ProjectContext,
  task: Task,
  run: AgentRun & { guidance: Guidance; mcp?: McpPlan; readable: string[] },
  grant: Grant<Model>,
  threadId: string | undefined,
): SessionSpec["work"] {
  const { role, prompt, images, briefing = "", schema = outputSchemas[role.output] } = run;
  const { channel, id, price } = grant.model;
  const runner = runnerOf(channel);
  const resumes = resumedBy(run, grant);
  const { text, ...later } = guidanceWork(
    runner,
    role,
    run.guidance,
    prompt,
    resumes !== undefined,
  );
  const work = {
    instructions: role.instructions,
    prompt: sections(text, briefing, prompt),
    ...later,
    mcp: run.mcp,
    images,
    threadId,
    access: role.access,
    model: id,
    // Claude Code refuses zod's default draft.
    outputSchema: schemaFor(
      runner.schemaCheck,
      z.toJSONSchema(schema, { target: "draft-7" }),
      prompt,
    ),
    allowance: {
      usd: grant.reservedUsd,
      price,
      stopAtUse: grant.stopAtUse,
      overage: grant.status.allowsOverage,
      subscriptionOnly: grant.reservedUsd === null && usesOwnSignIn(channel),
    },
  };
  return workFor(channel, work, {
    location: locationOf(context, channel),
    maxTurns: context.settings.limits.turns,
    effort: role.route ? undefined : EFFORTS[task.progress.tier.size],
    map: () => offeredMap(context, role),
    readable: run.readable,
    resumes,
  });
}

function recordOf(
  { store, settings }: Pick<ProjectContext, "settings" | "store">,
  task: Task,
  run: AgentRun,
  grant: Grant<Model>,
): Omit<NewSession, "worktreeId"> {
  const { name, role, round } = run;
  const { channel, id, lineage, price } = grant.model;
  const state = store.channels.get(channel.name);
  const { size, because } = task.progress.tier;
  const route = role.route
    ? `Picked from the models that your settings list for "${role.route}".`
    : `Sized ${size}. ${because}`;
  const ownRoute = routeOf(store, settings, task, role.route ?? size).because;
  return {
    key: keyOf(task, name),
    // For a conclusion, a round is a turn in a conversation and not a retry.
    activity:
      round > 1 && !["conclusion", "plan"].includes(role.output)
        ? `${role.activity} round ${round}`
        : role.activity,
    role: role.name,
    edits: role.access === "edit",
    channel: channel.name,
    model: id,
    modelName: grant.model.name,
    lineage,
    routing: [
      route,
      ownRoute,
      grant.detour,
      role.access === "edit" && resumedBy(run, grant) && GOES_ON,
    ]
      .filter(Boolean)
      .join(" "),
    account: accountOf(channel, state),
    billing: billingOf(channel, state),
    price,
    reservedUsd: grant.reservedUsd,
  };
}

function admission(
  context: ProjectContext,
  task: Task,
  { role, avoid = [], isBeside }: AgentRun,
): Step<Grant<Model>> {
  const need = {
    ...(role.route && { route: role.route }),
    builds: role.access === "edit",
    ...(avoid.length > 0 && { avoid }),
  };
  const answer = new Capacity(context, context.settings).admit(task, need, isBeside);
  return "model" in answer ? ready(answer) : waitFor(waitForCapacity(answer, need));
}

function readsLocalFiles(
  context: Pick<ProjectContext, "home" | "project" | "store">,
  { origin }: Task,
  { images = [], prompt }: AgentRun,
): boolean {
  return (
    images.length > 0 ||
    origin.reads !== undefined ||
    namesAttachment(context, context.project.id, prompt)
  );
}

export async function startAgent(
  context: ProjectContext,
  task: Task,
  run: AgentRun,
): Promise<Halt> {
  const { role, change, round } = run;
  const early = admission(context, task, run);
  if (early.kind !== "ready") return early;

  const worktree = lease(context, task, "agents", `${keyOf(task, run.name)} ${change.commit}`);
  if (!worktree) return pending;
  const trunk = change.base.commit;
  const contents = {
    commit: change.commit,
    trunk,
    head: trunk,
    needsSetup: role.access === "edit",
    staysHere: readsLocalFiles(context, task, run),
  };
  const job = { context, task, worktree, contents };
  const executor = await executorFor(job);
  if (executor.kind !== "ready") return executor;
  const prepared = await executor.value.prepare(job);
  if (prepared.kind !== "ready") return prepared;
  const { place } = prepared.value;
  const unfiled = contractHalt(context, task);
  if (unfiled) return unfiled;

  const own = await operatorGuidance(context, role);
  const readsOthers = task.origin.reads && role.access !== "none";
  const copies = readsOthers ? await copyOtherProjects(context, task, place.path) : ready([]);
  if (copies.kind !== "ready") return copies;
  const readable = [...readableInbox(context), ...copies.value.map(({ folder }) => folder)];
  const told = (prompt: string): string => sections(prompt, copiesNote(copies.value));
  const resumes = run.resumes && { ...run.resumes, prompt: told(run.resumes.prompt) };

  // Others may have started meanwhile. Nothing awaits between this answer and its record.
  const granted = admission(context, task, run);
  if (granted.kind !== "ready") return granted;
  const { channel, id } = granted.value.model;
  const { time, silence } = context.settings.limits;
  const threadId = run.isKept && runnerOf(channel).threads ? randomUUID() : undefined;
  const { isOnThisMachine } = executor.value;
  const { guides = [], skills = [] } = own.get(channel.name) ?? {};
  // The operator's skills and servers need this machine's files.
  const guidance = joined(run.guidance ?? joined(), {
    guides,
    skills: isOnThisMachine ? skills : [],
  });
  const known =
    role.access === "edit" &&
    isOnThisMachine &&
    grantsOf(context).mcpServers.length > 0 &&
    runnerOf(channel).ownMcpServers?.(context.env, context.project.root);
  const mcp = known ? mcpPlan(context, place.path, known) : undefined;
  const alongside = (): void => {
    run.alongside?.();
    if (role.access === "edit") sayWhatIsGiven(context, task, role, guidance, mcp?.plan);
  };
  const whole = { ...run, prompt: told(run.prompt), resumes, guidance, readable, mcp: mcp?.plan };
  return executor.value.startAgent(job, {
    record: {
      ...recordOf(context, task, run, granted.value),
      threadId: threadId ?? null,
      worktreeId: worktree.id,
    },
    round,
    secrets: { ...secretsOf(context, channel), ...mcp?.secrets },
    alongside,
    spec: {
      cwd: place.path,
      env: {
        ...environment(context, channel),
        ...selfCheckEnvironment(context, task, role),
        MILLWRIGHT_ROLE: role.name,
        MILLWRIGHT_TASK: String(task.id),
        MILLWRIGHT_ROUND: String(round),
        MILLWRIGHT_MODEL: id,
      },
      work: workOf(context, task, whole, granted.value, threadId),
      limits: { timeMs: time, silenceMs: silence },
      sandbox: confinement(context, place, role.access, channel, readable),
      services: role.access === "edit" ? servicesForBuilder(context, channel) : undefined,
    },
  });
}
