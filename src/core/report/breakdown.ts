// Groups a period's tasks and sessions by project, channel and day.
import { type Day, figuresOf, hasEnded, sessionsSince, type Share, type TaskFact } from "./figures";
import { compareModels } from "./models";
import type { Report, Row } from "./shape";

const emptyShare = (): Share => ({ tasks: new Set(), ended: [], sessions: [] });

class Shares {
  readonly #byName = new Map<string, Share>();

  of(name: string): Share {
    const share = this.#byName.get(name) ?? emptyShare();
    this.#byName.set(name, share);
    return share;
  }

  row(name: string): Row {
    return { name, ...figuresOf(this.of(name)) };
  }

  busiestFirst(): Row[] {
    const rows = [...this.#byName.keys()].map((name) => this.row(name));
    return rows.toSorted((a, b) => b.tasks - a.tasks || a.name.localeCompare(b.name));
  }
}

/** A time past the last day falls in it, so that the days always add up to the total. */
function dateOf(days: readonly Day[], atMs: number): string {
  let [first, last] = [0, days.length - 1];
  while (first < last) {
    const middle = Math.ceil((first + last) / 2);
    if ((days[middle]?.startMs ?? Infinity) <= atMs) first = middle;
    else last = middle - 1;
  }
  return days[first]?.date ?? "";
}

/** `tasks` are those that changed or had a session end in `days`, which run oldest first. */
export function breakDown(
  tasks: readonly TaskFact[],
  days: readonly [Day, ...Day[]],
): Omit<Report, "period" | "forecasts"> {
  const sinceMs = days[0].startMs;
  const total = emptyShare();
  const [byProject, byChannel, byDay] = [new Shares(), new Shares(), new Shares()];

  for (const task of tasks) {
    const project = byProject.of(task.project);
    for (const session of sessionsSince(task, sinceMs)) {
      const day = byDay.of(dateOf(days, session.endedAtMs));
      for (const share of [total, project, byChannel.of(session.channel), day]) {
        share.tasks.add(task);
        share.sessions.push(session);
      }
    }
    if (task.changedAtMs < sinceMs) continue;
    const channels = new Set(task.sessions.map(({ channel }) => byChannel.of(channel)));
    for (const share of [total, project, ...channels, byDay.of(dateOf(days, task.changedAtMs))]) {
      share.tasks.add(task);
      if (hasEnded(task)) share.ended.push(task);
    }
  }

  return {
    total: figuresOf(total),
    projects: byProject.busiestFirst(),
    channels: byChannel.busiestFirst(),
    days: days.map(({ date }) => byDay.row(date)),
    models: compareModels(total.ended),
  };
}
