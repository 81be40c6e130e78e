// One attempt's worktree: checked out, set up, and with sessions run in it under this machine's rules.
import { randomUUID } from "node:crypto";
import type { Settings } from "../config/settings";
import type { Ending } from "../core/workflows/session";
import { copyInto, madeBySetup } from "../git/copies";
import { copyList } from "../git/copy-list";
import { trunkWithPackages } from "../git/packages-commit";
import { usePrivateGitFolder } from "../git/private-folder";
import type { Repository } from "../git/repository";
import { SavedSetup } from "../git/saved-setup";
import { resetWorktree } from "../git/reset";
import { createWorktree, isWhole, type Place } from "../git/worktree";
import type { Host } from "../sessions/access/host";
import { withProxyLogins } from "../sessions/access/upstream-proxy";
import { commandSpec, hasSetupSecrets, type SetupKind } from "../sessions/command-spec";
import type { Order, SentFiles } from "../sessions/executors/temporal/protocol";
import { variablesForCopies } from "../sessions/services/plan";
import type { SessionSpec } from "../sessions/spec";
import { removeCaches, serviceDataOf } from "../system/beside-worktree";
import { remove } from "../system/remove";
import { AGENT, type AttemptFolder } from "./attempt-folder";
import type { PooledWorktree } from "./pool";
import { secretsOnWorker } from "./secrets";
import type { WorkerContext } from "./context";

export type Assignment = {
  worker: WorkerContext;
  settings: Settings;
  order: Order;
  repository: Repository;
  folder: AttemptFolder;
  /** Aborts when the attempt is to stop. */
  signal: AbortSignal;
};

export function succeeded({ outcome }: Ending): boolean {
  return outcome.kind === "exited" && outcome.code === 0;
}

export class Workplace {
  readonly host: Host;
  /** What was copied in from the worker's folder for the project, which is never sent back. */
  copied: string[] = [];
  /** Only for checks. */
  readonly saved: SavedSetup | undefined;
  #lastId = AGENT;

  constructor(
    readonly assignment: Assignment,
    readonly worktree: PooledWorktree,
  ) {
    const { worker, settings, order, repository } = assignment;
    const project = { ...repository, path: worker.env.PATH ?? "" };
    this.host = { home: worker.home, env: worker.env, settings, project, config: order };
    this.saved = order.job.kind === "agent" ? undefined : new SavedSetup(repository, worktree.path);
  }

  /** Checks out the job's commit. `setup` is the ending of set-up, if it ran. */
  async prepare(head: string): Promise<{ place: Place; setup: Ending | undefined }> {
    const { commit, setup: wanted } = this.assignment.order.parcel;
    const { worktree } = this;
    const isLeftOver = !wanted && worktree.kept.length > 0 && this.saved !== undefined;
    if (!worktree.place || !isWhole(worktree.place) || isLeftOver) await this.#renew();
    const isDue = wanted && (wanted.stamp !== worktree.setupStamp || (await this.#isStale()));
    const setup = isDue ? await this.#setUp(wanted) : undefined;
    return { place: await this.#checkOut(commit, head), setup };
  }

  async run(
    id: number,
    spec: Omit<SessionSpec, "token" | "cwd">,
    secrets: Record<string, string> = {},
  ): Promise<Ending> {
    const { folder, worker, signal } = this.assignment;
    const own = { token: randomUUID(), cwd: this.worktree.path, tether: worker.ownerLock };
    if (signal.aborted) folder.executor.stop(id);
    const hidden = secretsOnWorker(this.assignment).map(({ value }) => value);
    await folder.executor.start(
      id,
      { ...spec, ...own },
      withProxyLogins(secrets, spec, worker.env),
      hidden,
    );
    return folder.waitFor(id, signal);
  }

  async runCommand(command: string, setup?: SetupKind): Promise<Ending & { id: number }> {
    const { parcel, commandTimeMs: timeMs } = this.assignment.order;
    const id = ++this.#lastId;
    const run = { command, setup, base: parcel.trunk, timeMs };
    const { spec, secrets } = commandSpec(this.host, this.worktree, run);
    return { ...(await this.run(id, spec, secrets)), id };
  }

  async #isStale(): Promise<boolean> {
    return (await this.saved?.serves(this.assignment.order.parcel.commit)) === false;
  }

  async #renew(): Promise<Place> {
    const { repository, order } = this.assignment;
    Object.assign(this.worktree, { place: undefined, setupStamp: undefined, kept: [] });
    return (this.worktree.place = await createWorktree(
      repository,
      this.worktree.path,
      order.parcel.trunk,
    ));
  }

  async #checkOut(commit: string, head: string, isForSetup = false): Promise<Place> {
    const { repository, order } = this.assignment;
    const place = this.worktree.place ?? (await this.#renew());
    await resetWorktree(repository, place, { commit, head, kept: this.worktree.kept });
    const isConfined = this.host.settings.sandbox.mode !== "off";
    if (isConfined || isForSetup) await usePrivateGitFolder(repository, place, isConfined);
    if (!isForSetup) await this.saved?.restore({ commit, kept: this.worktree.kept });
    await remove(serviceDataOf(place.path));
    const variables = variablesForCopies(this.host);
    const list = await copyList(repository, order.copy);
    this.copied = await copyInto(repository, place, list, this.worktree.kept, variables);
    if (isForSetup) await this.saved?.begin(commit);
    return place;
  }

  /**
   * Runs set-up on trunk's files where it can, so that other changes can reuse the result. If it fails there,
   * it runs on the change, which may fix it, and the result serves only that change.
   */
  async #setUp({ command, stamp, isTrunks }: NonNullable<SentFiles["setup"]>): Promise<Ending> {
    const { commit, trunk } = this.assignment.order.parcel;
    const onTrunk = isTrunks && !(await this.saved?.readsChange(trunk, commit));
    const first = await (onTrunk
      ? this.#install(command, trunk, "trunk")
      : this.#onChange(command));
    const hasFailed = !succeeded(first) && ["exited", "failed"].includes(first.outcome.kind);
    if (hasFailed && onTrunk && commit !== trunk) return this.#onChange(command);
    const last =
      succeeded(first) && (await this.#isStale()) ? await this.#onChange(command) : first;
    if (succeeded(last)) this.worktree.setupStamp = stamp;
    return last;
  }

  /** Set-up on the change gets no secrets, so an earlier run fetches the change's packages with them. */
  async #onChange(command: string): Promise<Ending> {
    const { repository, order } = this.assignment;
    if (hasSetupSecrets(this.host))
      await this.#install(command, await trunkWithPackages(repository, order.parcel), "packages");
    return this.#install(command, order.parcel.commit, "change");
  }

  async #install(command: string, commit: string, setup: SetupKind): Promise<Ending> {
    await this.#renew();
    if (hasSetupSecrets(this.host) && setup !== "change") await removeCaches(this.worktree.path);
    const place = await this.#checkOut(commit, commit, true);
    const ending = await this.runCommand(command, setup);
    const { repository } = this.assignment;
    const listMade = (): Promise<string[]> => madeBySetup(repository, place, this.copied);
    if (succeeded(ending)) this.worktree.kept = await (this.saved?.finish(listMade) ?? listMade());
    return ending;
  }
}
