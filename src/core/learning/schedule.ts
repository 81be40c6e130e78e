// When a scheduled job fires. `next` gives the first firing after an instant.
import * as z from "zod";
import { DAY_MS } from "../time";

export const jobStateSchema = z.object({
  /** Its expression and time zone, so that a change to them is noticed. */
  schedule: z.string(),
  /** Null if it will never fire again. */
  dueMs: z.number().nullable(),
  /** Its latest firing. With no task it was skipped, or the job was broken. */
  last: z
    .object({ atMs: z.number(), task: z.number().nullable(), note: z.string().nullable() })
    .nullable(),
  /** The latest task that it filed. */
  task: z.number().nullable(),
});
export type JobState = z.infer<typeof jobStateSchema>;

export type Timetable = { schedule: string; next(afterMs: number): number | null };

/** Whether the due time was set by a clock that was far ahead: the schedule would not give it now. */
function isAhead({ dueMs, last }: JobState, timetable: Timetable, nowMs: number): boolean {
  const tomorrowMs = nowMs + DAY_MS;
  if (last && last.atMs > tomorrowMs) return true;
  return dueMs !== null && dueMs > tomorrowMs && dueMs > (timetable.next(tomorrowMs) ?? Infinity);
}

/** Restarts the schedule from now if the job is new, has changed, or was set far ahead by a wrong clock. */
export function rescheduled(
  state: JobState | undefined,
  timetable: Timetable,
  nowMs: number,
): JobState {
  const { schedule } = timetable;
  if (state?.schedule === schedule && !isAhead(state, timetable, nowMs)) return state;
  const last = state?.last && state.last.atMs <= nowMs ? state.last : null;
  return { schedule, dueMs: timetable.next(nowMs), last, task: state?.task ?? null };
}

export function isDueToFire({ dueMs }: JobState, nowMs: number): boolean {
  return dueMs !== null && dueMs <= nowMs;
}
