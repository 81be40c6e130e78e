// Results and costs across all projects, over a number of local days.
import { basename } from "node:path";
import { breakDown } from "../../../core/report/breakdown";
import { tasksCsv } from "../../../core/report/csv";
import type { Day, TaskFact } from "../../../core/report/figures";
import type { Report } from "../../../core/report/shape";
import type { Store } from "../../../store/store";
import type { HomeContext, StoreContext } from "../../state/context";
import { dateOf, iso, midnightMs } from "../../state/dates";
import { forecastsOf, type ReportContext } from "./evaluation";

/** A number of days up to and including today, or null for all time. */
type Period = number | null;

function dayAt(atMs: number, daysOn = 0): Day {
  const startMs = midnightMs(atMs, daysOn);
  return { date: dateOf(startMs), startMs };
}

function firstDay(store: Store, period: Period, nowMs: number): Day {
  if (period !== null) return dayAt(nowMs, 1 - period);
  return dayAt(Math.min(nowMs, store.history.startMs() ?? nowMs));
}

function daysFrom(first: Day, nowMs: number): [Day, ...Day[]] {
  const days: [Day, ...Day[]] = [first];
  for (let day = dayAt(first.startMs, 1); day.startMs <= nowMs; day = dayAt(day.startMs, 1)) {
    days.push(day);
  }
  return days;
}

/** A project goes by its folder's name, or by its whole path if another has that name. */
function namer(store: Store): (root: string) => string {
  const names = store.projects.all().map(({ root }) => basename(root));
  const shared = new Set(names.filter((name, at) => names.indexOf(name) !== at));
  return (root) => (shared.has(basename(root)) ? root : basename(root));
}

function tasksSince(store: Store, sinceMs: number): TaskFact[] {
  const nameOf = namer(store);
  return store.history.since(sinceMs).map((task) => ({ ...task, project: nameOf(task.project) }));
}

export function reportOf(context: ReportContext, period: Period): Report {
  const nowMs = context.now();
  const first = firstDay(context.store, period, nowMs);
  const nameOf = namer(context.store);
  return {
    period: { days: period, from: first.date, to: dayAt(nowMs).date },
    ...breakDown(tasksSince(context.store, first.startMs), daysFrom(first, nowMs)),
    forecasts: context.store.projects
      .all()
      .flatMap((project) => forecastsOf(context, project, nameOf(project.root), first.startMs)),
  };
}

export function reportCsv(context: StoreContext, period: Period): string {
  const { startMs } = firstDay(context.store, period, context.now());
  return tasksCsv(tasksSince(context.store, startMs), startMs, iso);
}

/** A cheap key that changes whenever the period's report does. */
export function reportStamp(
  context: Pick<HomeContext, "home" | "now" | "store">,
  period: Period,
): string {
  const { home, store } = context;
  return [
    home.root,
    period,
    dateOf(context.now()),
    store.history.stamp(),
    store.evaluations.stamp(),
  ].join(" ");
}
