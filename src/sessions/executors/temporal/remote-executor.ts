import { existsSync } from "node:fs";
import { type Ending, endingSchema } from "../../../core/workflows/session";
import type { Home } from "../../../system/home";
import type { Installation } from "../../../system/installation";
import { writeAtomically } from "../../../system/atomic-write";
import { LocalExecutor } from "../local/local-executor";
import { readJson } from "../../read-json";
import { Fleet } from "./fleet";
import { type Link, linkSchema } from "./link";
import { type Dispatch, Mirror, type Progress } from "./mirror";
import { RemoteSession } from "./remote-session";

/**
 * Runs sessions here, as its parent does, and also follows those that were sent to workers. Notes, stops and
 * meters are files in the session's folder either way, so no front end needs Temporal.
 */
export class RemoteExecutor extends LocalExecutor {
  readonly workers = this;
  readonly #fleets = new Map<string, Fleet>();
  readonly #followed = new Map<number, RemoteSession>();

  constructor(
    home: Home,
    installation: Installation,
    private readonly env: NodeJS.ProcessEnv,
    folderName?: (id: number) => string,
  ) {
    super(home, installation, folderName);
  }

  /** A session stays with the link that it was sent by, whatever the settings say since. */
  fleet(wanted: Link): Fleet {
    const link = linkSchema.parse(wanted);
    const key = JSON.stringify(link);
    const fleet = this.#fleets.get(key) ?? new Fleet(link, this.installation, this.env);
    this.#fleets.set(key, fleet);
    return fleet;
  }

  /** In place of `start`. The first `poll`, by this engine or the next, hands it to Temporal. */
  send(id: number, dispatch: Dispatch): void {
    const mirror = new Mirror(this.openFolder(id));
    mirror.notice(`Sent to the task queue "${dispatch.link.taskQueue}", for the next free worker.`);
    writeAtomically(mirror.dispatchFile, JSON.stringify(dispatch));
  }

  progress(id: number): Progress {
    return new Mirror(this.filesOf(id)).progress;
  }

  noteUnfetched(id: number, why: string): void {
    const mirror = new Mirror(this.filesOf(id));
    mirror.notice(why);
    mirror.record({ unfetched: why });
  }

  /** Cancels what Temporal still runs of a session that has ended here. True once it runs nothing. */
  async recall(id: number): Promise<boolean> {
    const { dispatch } = new Mirror(this.filesOf(id));
    if (!dispatch) return true;
    const { temporal } = this.fleet(dispatch.link);
    const state = (await temporal.status(dispatch.order.run))?.state;
    if (state !== "queued" && state !== "running") return true;
    await temporal.cancel(dispatch.order.run, "It was stopped.");
    return false;
  }

  /** Writes a one-line log for a session that never ran separately. */
  writeSummary(id: number, text: string, ending: Ending): void {
    const mirror = new Mirror(this.openFolder(id));
    mirror.notice(text);
    mirror.end(ending);
  }

  override async poll(id: number): Promise<Ending | undefined> {
    const mirror = new Mirror(this.filesOf(id));
    if (!existsSync(mirror.dispatchFile)) return super.poll(id);
    const ending = readJson(mirror.files.ending, endingSchema) ?? (await this.#follow(id, mirror));
    if (ending) this.#followed.delete(id);
    return ending;
  }

  close(): void {
    for (const fleet of this.#fleets.values()) fleet.close();
    this.#fleets.clear();
    this.#followed.clear();
  }

  #follow(id: number, mirror: Mirror): Promise<Ending | undefined> {
    const known = this.#followed.get(id);
    if (known) return known.poll();
    const { dispatch } = mirror;
    if (!dispatch) return super.poll(id);
    const fleet = this.fleet(dispatch.link);
    const session = new RemoteSession(mirror, dispatch, fleet, () => this.wakeListeners());
    this.#followed.set(id, session);
    return session.poll();
  }
}
