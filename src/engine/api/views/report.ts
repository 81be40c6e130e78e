// What the whole machine got done over a period of local days, and at what cost.
import { basename } from "node:path";
import { breakDown } from "../../../core/report/breakdown";
import { tasksCsv } from "../../../core/report/csv";
import type { Day, TaskFact } from "../../../core/report/facts";
import type { Report } from "../../../core/report/shape";
import { dateOf, iso, midnightMs } from "../../state/dates";
import type { Line } from "../../state/context";

/** The last so many days, today among them, or null for all time. */
type Period = number | null;

function dayAt(atMs: number, daysOn = 0): Day {
  const startMs = midnightMs(atMs, daysOn);
  return { date: dateOf(startMs), startMs };
}

function firstDay(line: Line, period: Period, nowMs: number): Day {
  if (period !== null) return dayAt(nowMs, 1 - period);
  return dayAt(Math.min(nowMs, line.store.history.startMs() ?? nowMs));
}

function daysFrom(first: Day, nowMs: number): [Day, ...Day[]] {
  const days: [Day, ...Day[]] = [first];
  for (let day = dayAt(first.startMs, 1); day.startMs <= nowMs; day = dayAt(day.startMs, 1)) {
    days.push(day);
  }
  return days;
}

/** A project goes by its folder's name, or by its whole path if another has that name. */
function tasksSince(line: Line, sinceMs: number): TaskFact[] {
  const names = line.store.projects.all().map(({ root }) => basename(root));
  const shared = new Set(names.filter((name, at) => names.indexOf(name) !== at));
  return line.store.history.since(sinceMs).map((task) => {
    const name = basename(task.project);
    return shared.has(name) ? task : { ...task, project: name };
  });
}

export function reportOf(line: Line, period: Period): Report {
  const nowMs = line.now();
  const first = firstDay(line, period, nowMs);
  return {
    period: { days: period, from: first.date, to: dayAt(nowMs).date },
    ...breakDown(tasksSince(line, first.startMs), daysFrom(first, nowMs)),
  };
}

export function reportCsv(line: Line, period: Period): string {
  const { startMs } = firstDay(line, period, line.now());
  return tasksCsv(tasksSince(line, startMs), startMs, iso);
}

/** While this stays the same, so does the period's report. */
export function reportStamp(line: Line, period: Period): string {
  return [line.home.root, period, dayAt(line.now()).date, line.store.history.stamp()].join(" ");
}
