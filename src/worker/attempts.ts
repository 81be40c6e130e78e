// Runs each attempt that Temporal hands to this worker, from its order to its report.
import { readSettings } from "../config/settings";
import { messageOf, type Obstacle, obstacleText, Refusal } from "../core/refusal";
import { failedTests, passingTests } from "../core/test-results/read";
import type { Outcome } from "../core/workflows/session";
import { Exchange, sentFilesRef } from "../git/exchange";
import { tipsOf } from "../git/repository";
import { restoreTracked } from "../git/reset";
import { wholeOutput } from "../sessions/activity-log";
import { unpaid } from "../sessions/endings";
import {
  type ChecksJob,
  fitsPayload,
  type Order,
  orderSchema,
  type Report,
  type Result,
} from "../sessions/executors/temporal/protocol";
import { runAgent } from "./agent";
import { AttemptFolder, LOG_BYTES_AT_ONCE } from "./attempt-folder";
import { repositoryFor, type WorkerContext, workerFolders } from "./context";
import { Heartbeat, spentEarlier } from "./heartbeat";
import { inIsolation } from "./isolation";
import { Pool } from "./pool";
import type { ActivityContext } from "./sdk";
import { type Assignment, succeeded, Workplace } from "./workplace";

const TOO_LARGE: Outcome = {
  kind: "failed",
  because: "Its result is over the 1.5 MB that can come back from a worker.",
  tail: "",
};

function describe({ project, job }: Order): string {
  if (job.kind === "checks") return `${project}: checks`;
  const { MILLWRIGHT_TASK: task, MILLWRIGHT_ROLE: role } = job.variables;
  return `${project}: #${task} ${role}`;
}

export class Attempts {
  readonly #pool: Pool;
  readonly #underWay = new Set<string>();

  constructor(private readonly worker: WorkerContext) {
    this.#pool = new Pool(workerFolders(worker.home).worktrees);
  }

  isUnderWay({ path }: AttemptFolder): boolean {
    return this.#underWay.has(path);
  }

  /** If it throws, Temporal retries, perhaps on another worker. */
  async run(input: unknown, context: ActivityContext): Promise<Report> {
    const { worker } = this;
    const { attempt } = context.info;
    const order = orderSchema.safeParse(input).data;
    if (!order) {
      const next = "Install the same version of Millwright on the engine and its workers.";
      const result = this.#refused(new Refusal("It cannot read the order.", next));
      const log = { from: 0, base64: "" };
      const spent = spentEarlier(context);
      return { attempt, worker: worker.name, desk: worker.ownQueue, log, spent, result };
    }
    const folder = new AttemptFolder(worker, order.run, attempt);
    this.#underWay.add(folder.path);
    folder.make();
    const heartbeat = new Heartbeat(worker, folder, context);
    const signal = AbortSignal.any([context.cancellationSignal, worker.leaving]);
    worker.say(`${describe(order)} began${attempt > 1 ? `, as attempt ${attempt}` : ""}.`);
    try {
      const result = await this.#carryOut({ worker, order, folder, signal }, heartbeat);
      worker.say(`${describe(order)} ended.`);
      const ending = { ...result.ending, outcome: TOO_LARGE };
      const fitting = fitsPayload(result) ? result : { ...result, ending };
      return { ...heartbeat.details(LOG_BYTES_AT_ONCE), result: fitting };
    } catch (error) {
      worker.say(`${describe(order)} failed. ${messageOf(error)}`);
      throw new Error(`The worker ${worker.name} failed. ${messageOf(error)}`);
    } finally {
      heartbeat.stop();
      this.#underWay.delete(folder.path);
    }
  }

  async #carryOut(
    given: Omit<Assignment, "settings" | "repository">,
    heartbeat: Heartbeat,
  ): Promise<Result> {
    const { worker, order } = given;
    try {
      const settings = readSettings(worker.home.settingsFile);
      if (order.needsSandbox && settings.sandbox.mode === "off") {
        throw new Refusal(
          "Its sandbox is off, and the engine's settings require one.",
          "Set sandbox.mode to required on the worker, or to off on the engine.",
        );
      }
      const repository = await repositoryFor(worker, order.project);
      await new Exchange(repository.git, worker.remote).fetch(sentFilesRef(order.run));
      // The next fetch then asks only for what is new. Attempts race for it, and any will do.
      await repository.git.attempt(["update-ref", "refs/millwright/trunk", order.parcel.trunk]);
      const work = (assignment: Assignment, pool: Pool): Promise<Result> =>
        pool.using(order, (worktree) => {
          const workplace = new Workplace(assignment, worktree);
          const { job } = order;
          return job.kind === "agent"
            ? runAgent(workplace, job, heartbeat)
            : runChecks(workplace, job);
        });
      const assignment = { ...given, settings, repository };
      const result = await (order.isIsolated
        ? inIsolation(assignment, work)
        : work(assignment, this.#pool));
      const { outcome } = result.ending;
      if (outcome.kind !== "cannotRun") return result;
      return { ...result, ending: { ...result.ending, outcome: this.#named(outcome) } };
    } catch (error) {
      if (error instanceof Refusal) return this.#refused(error);
      throw error;
    }
  }

  #refused(refusal: Refusal): Result {
    this.worker.say(obstacleText(refusal));
    return { ending: unpaid(this.#named(refusal)) };
  }

  #named({ because, next }: Obstacle): Outcome {
    return { kind: "cannotRun", because: `On the worker ${this.worker.name}: ${because}`, next };
  }
}

/** Runs a tree's checks in turn, in a worktree that no agent has touched. */
async function runChecks(workplace: Workplace, { checks }: ChecksJob): Promise<Result> {
  const { order, repository, folder } = workplace.assignment;
  const { commit } = order.parcel;
  const { place, setup } = await workplace.prepare(commit);
  const [{ tree }] = await tipsOf(repository.git, [commit]);
  if (setup && !succeeded(setup))
    return { ending: setup, checked: { tree, passed: null, tests: null } };

  let ending = unpaid({ kind: "exited", code: 0, tail: "", hint: null });
  const outputs: string[] = [];
  for (const [passed, { command }] of checks.entries()) {
    // An earlier check's build output may be needed, but its edits to the tree must not count.
    if (passed > 0) await restoreTracked(repository, place, commit);
    const { id, ...ended } = await workplace.runCommand(command);
    ending = ended;
    const { outcome } = ended;
    const output =
      outcome.kind === "exited" ? await wholeOutput(folder.folderOf(id), outcome.tail) : "";
    if (!succeeded(ended))
      return { ending, checked: { tree, passed, tests: null, failedTests: failedTests(output) } };
    outputs.push(output);
  }
  if (commit === order.parcel.trunk) await workplace.saved?.keepDownloads();
  const tests = passingTests(outputs.join("\n"));
  return { ending, checked: { tree, passed: checks.length, tests } };
}
