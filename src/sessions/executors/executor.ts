import type { Meter } from "../../core/capacity/meter";
import type { Ending } from "../../core/workflows/session";
import type { Note } from "../folder";
import type { SessionSpec } from "../spec";
import type { RemoteExecutor } from "./temporal/remote-executor";

/** Where sessions run. Every method may be called again, by any process, with the same effect. */
export interface Executor {
  /**
   * `secrets` join the session's environment. They and the `hidden` values are replaced in all that
   * it writes. A failure to start shows in `poll`.
   */
  start(
    id: number,
    spec: SessionSpec,
    secrets: Record<string, string>,
    hidden?: string[],
  ): Promise<void>;
  /** A session is likely to start soon. This only saves time. */
  expect?(isConfined: boolean): void;
  /**
   * The ending, once none of the session's processes is left; undefined while it is alive.
   * A session that was recorded but never started is lost, and can no longer start.
   */
  poll(id: number): Promise<Ending | undefined>;
  /** What the session has used, so far or in all. */
  meter(id: number): Meter;
  stop(id: number): void;
  say(id: number, note: Note): void;
  /** Deletes what an ended session left on disk. */
  discard(id: number): Promise<void>;
  /** Absent where nothing can be sent to a worker, as in a drill. */
  readonly workers?: RemoteExecutor;
}
