// One attempt's worktree: checked out, set up, and with sessions run in it under this machine's rules.
import { randomUUID } from "node:crypto";
import type { Settings } from "../config/settings";
import type { Ending } from "../core/workflows/session";
import { copyInto } from "../git/copies";
import type { Repository } from "../git/repository";
import { createWorktree, isWhole, type Place, resetWorktree, untracked } from "../git/worktree";
import type { Order, Parcel } from "../sessions/remote/protocol";
import type { SessionSpec } from "../sessions/spec";
import { commandEnvironment, confinement, type Host } from "../sessions/surroundings";
import { AGENT, type AttemptFolder } from "./attempt-folder";
import type { Bench } from "./pool";
import type { Station } from "./station";

export type Assignment = {
  station: Station;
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
  #lastId = AGENT;

  constructor(
    readonly assignment: Assignment,
    readonly bench: Bench,
  ) {
    const { station, settings, order, repository } = assignment;
    const project = { ...repository, path: station.env.PATH ?? "" };
    this.host = { home: station.home, env: station.env, settings, project, config: order };
  }

  /** Leaves the worktree at the parcel's commit. `setup` is how a set-up that ran has ended. */
  async prepare(head: string): Promise<{ place: Place; setup: Ending | undefined }> {
    const { commit, setup: wanted } = this.assignment.order.parcel;
    const { bench } = this;
    if (!bench.place || !isWhole(bench.place)) await this.#renew();
    const isDue = wanted && wanted.stamp !== bench.setupStamp;
    const setup = isDue ? await this.#setUp(wanted) : undefined;
    return { place: await this.#checkOut(commit, head), setup };
  }

  async run(
    id: number,
    spec: Omit<SessionSpec, "token" | "cwd">,
    secrets: Record<string, string> = {},
  ): Promise<Ending> {
    const { folder, station, signal } = this.assignment;
    const own = { token: randomUUID(), cwd: this.bench.path, tether: station.tether };
    if (signal.aborted) folder.executor.stop(id);
    await folder.executor.start(id, { ...spec, ...own }, secrets);
    return folder.outwait(id, signal);
  }

  /** Set-up is confined too, since a worker has only the order's word for what is trunk. */
  async runCommand(command: string, installs = false): Promise<Ending & { id: number }> {
    const { parcel, commandTimeMs } = this.assignment.order;
    const id = ++this.#lastId;
    const ending = await this.run(id, {
      env: commandEnvironment(this.host, { installs, base: parcel.trunk }),
      work: { runner: "shell", command },
      limits: { timeMs: commandTimeMs, silenceMs: null },
      sandbox: confinement(this.host, this.bench, "edit"),
    });
    return { ...ending, id };
  }

  async #renew(): Promise<Place> {
    const { repository, order } = this.assignment;
    Object.assign(this.bench, { place: undefined, setupStamp: undefined, kept: [] });
    return (this.bench.place = await createWorktree(
      repository,
      this.bench.path,
      order.parcel.trunk,
    ));
  }

  async #checkOut(commit: string, head: string): Promise<Place> {
    const { repository, order, folder } = this.assignment;
    const place = this.bench.place ?? (await this.#renew());
    folder.executor.expect();
    await resetWorktree(repository, place, { commit, head, kept: this.bench.kept });
    this.copied = await copyInto(repository, place, order.copy);
    return place;
  }

  /**
   * Other changes reuse what it makes, so it runs on trunk's files where it can. If it fails there,
   * the change may mend it, and what it then makes serves that change alone.
   */
  async #setUp({ command, stamp, isTrunks }: NonNullable<Parcel["setup"]>): Promise<Ending> {
    const { commit, trunk } = this.assignment.order.parcel;
    const first = await this.#install(command, isTrunks ? trunk : commit);
    if (succeeded(first)) this.bench.setupStamp = stamp;
    const hasFailed = !succeeded(first) && ["exited", "failed"].includes(first.outcome.kind);
    return hasFailed && isTrunks && commit !== trunk ? this.#install(command, commit) : first;
  }

  async #install(command: string, commit: string): Promise<Ending> {
    await this.#renew();
    const place = await this.#checkOut(commit, commit);
    const ending = await this.runCommand(command, true);
    const made = succeeded(ending) ? await untracked(this.assignment.repository, place) : [];
    this.bench.kept = made.filter((path) => !this.copied.includes(path));
    return ending;
  }
}
