// One project's results over a period. Reading them changes nothing and calls no model.
import { basename } from "node:path";
import type { Ballot } from "../../../core/decisions/ballot";
import { Refusal, unlessRefused } from "../../../core/refusal";
import { type Figures, figuresOf } from "../../../core/scorecard/figures";
import { PERIODS, type Scorecard } from "../../../core/scorecard/shape";
import { isQuiet, verdictOf } from "../../../core/scorecard/sheet";
import { outlooksOf } from "../../../core/tasks/outlook";
import { listed } from "../../../core/text";
import { DAY_MS, spanText } from "../../../core/time";
import type { Span } from "../../../store/outcomes";
import type { Store } from "../../../store/store";
import type { HomeContext } from "../../state/context";
import { dateOf, iso, midnightMs } from "../../state/dates";
import { engineIsRunning } from "../../state/engine-lock";
import { ballotsToAnswer } from "./ballots";
import { jobsFor } from "./jobs";
import { openSuggestions } from "./pictures";
import { lacksEngine } from "./queue";
import { quotaOf } from "./quota";

/** With no `sinceMs` it is all time, and with no `untilMs` it runs to now. */
export type Period = { name: string; sinceMs: number | null; untilMs?: number };

const HOUR_MS = 3_600_000;
const NEVER_MS = Number.MAX_SAFE_INTEGER;

export function lastLookMs(store: Store, projectId: number): number | null {
  return store.projects.get(projectId).lookedAtMs;
}

export function sinceLook(lookedAtMs: number | null, nowMs: number): Period {
  if (lookedAtMs === null) return { name: "Since the start", sinceMs: null };
  const name = `Since you last looked, ${spanText(Math.max(nowMs - lookedAtMs, 0))} ago`;
  return { name, sinceMs: lookedAtMs };
}

export function dayFrom(startMs: number): Period {
  return { name: dateOf(startMs), sinceMs: startMs, untilMs: midnightMs(startMs, 1) };
}

/** Reads "24h", "7d", "all", or a local date with or without a time. Throws a refusal. */
export function periodNamed(typed: string, nowMs: number): Period {
  const text = typed.trim().toLowerCase();
  if (text === "all") return { name: PERIODS[text] ?? text, sinceMs: null };
  const [, count, unit] = /^([1-9]\d{0,3})([hd])$/.exec(text) ?? [];
  if (count !== undefined) {
    const sinceMs = nowMs - Number(count) * (unit === "h" ? HOUR_MS : DAY_MS);
    return { name: PERIODS[text] ?? `Last ${text}`, sinceMs };
  }
  const [, date, time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d))?$/.exec(text) ?? [];
  const sinceMs = Date.parse(`${date}T${time}`);
  const next = 'Give hours or days such as 24h or 7d, a date such as 2026-03-01, or "all".';
  // The parser would take February 30 for a day in March.
  if (Number.isNaN(sinceMs) || dateOf(sinceMs) !== date)
    throw new Refusal(`"${typed}" is not a period.`, next, "input");
  if (sinceMs > nowMs) throw new Refusal(`${typed} is in the future.`, next, "input");
  return { name: `Since ${text.replace("t", " ")}`, sinceMs };
}

export function streamsOf(store: Store, projectId: number): string[] {
  return store.outcomes.streams(projectId);
}

function refuseUnknownStream(store: Store, { projectId, stream }: Span): void {
  const streams = stream === null ? [] : streamsOf(store, projectId);
  if (stream === null || streams.includes(stream)) return;
  const next =
    streams.length > 0
      ? `Choose one of: ${listed(streams, 10)}.`
      : 'Start one with "millwright add --stream NAME".';
  throw new Refusal(`This project has no stream "${stream}".`, next);
}

function figuresIn(context: HomeContext, span: Span, nowMs: number): Figures {
  const { store } = context;
  const { projectId, sinceMs, untilMs } = span;
  const isOurs = (one: Pick<Ballot, "projectId" | "stream">): boolean =>
    one.projectId === projectId && (span.stream === null || one.stream === span.stream);
  const opened = store.ballots.openedSince(projectId, sinceMs).filter(isOurs);
  const open = store.tasks.openIn(projectId);
  const outlooks = outlooksOf(open, store.tasks.openDependencies());
  const facts = {
    ...store.outcomes.within(span),
    ballots: opened.filter(({ openedAtMs }) => openedAtMs < untilMs),
    openBallots: ballotsToAnswer(context, projectId).filter(isOurs),
    openTasks: open.filter(isOurs).map(({ id, wait }) => ({ id, wait, outlook: outlooks.get(id) })),
    brokenJobs: (unlessRefused(() => jobsFor(context, projectId)) ?? []).flatMap(
      ({ name, fault }) =>
        fault && span.stream === null ? { name, reason: fault.because, next: fault.next } : [],
    ),
  };
  const suggestions = openSuggestions(context.store, projectId).filter(({ task }) =>
    isOurs(store.tasks.get(task)),
  );
  const figures = figuresOf(facts, nowMs, store.projects.get(projectId).paused);
  const isStranded = figures.underWay > 0 && lacksEngine(context, projectId);
  return {
    ...figures,
    ...(isStranded && { needsYou: { ...figures.needsYou, lacksEngine: true } }),
    ...(suggestions.length > 0 && { suggestions }),
  };
}

function lookBack(store: Store, span: Span, nowMs: number): string | null {
  const latestMs = store.outcomes.latestMs({ ...span, sinceMs: 0 });
  if (latestMs === null) return null;
  const holdsIt = (name: string): boolean => (periodNamed(name, nowMs).sinceMs ?? 0) <= latestMs;
  return Object.keys(PERIODS).find(holdsIt) ?? null;
}

/** Null if the settings are invalid, so that the rest of the scorecard is still shown. */
function windowsOf(context: HomeContext): Scorecard["quota"] {
  const windows = unlessRefused(() => quotaOf(context))?.channels.flatMap((channel) =>
    channel.windows.flatMap(({ name, used, stale }) =>
      used === null ? [] : { channel: channel.name, window: name, used, stale },
    ),
  );
  return windows?.sort((a, b) => b.used - a.used) ?? null;
}

function tasksNamed(figures: Figures): number[] {
  const { landed, reports, needsYou, decisions, cost, suggestions = [] } = figures;
  return [
    ...suggestions.map(({ task }) => task),
    ...reports,
    ...landed.map(({ id }) => id),
    ...[...needsYou.ballots, ...needsYou.stopped, ...decisions].flatMap(({ tasks }) => tasks),
    ...cost.byTask.flatMap(({ task }) => task ?? []),
  ];
}

/** Throws a refusal if the project has no such stream. */
export function scorecardOf(
  context: HomeContext,
  projectId: number,
  period: Period,
  stream: string | null = null,
): Scorecard {
  const { store } = context;
  // The transaction waits for any landing that is being written. Its timestamp is earlier than now,
  // so it would otherwise be missing from both this scorecard and the next.
  const nowMs = store.transaction(() => context.now());
  const { name, sinceMs, untilMs = NEVER_MS } = period;
  const span = { projectId, stream, sinceMs: sinceMs ?? 0, untilMs };
  return store.read(() => {
    refuseUnknownStream(context.store, span);
    const figures = figuresIn(context, span, nowMs);
    return {
      project: basename(store.projects.get(projectId).root),
      stream,
      period: {
        name,
        since: sinceMs === null ? null : iso(sinceMs),
        until: iso(Math.min(nowMs, untilMs)),
      },
      verdict: verdictOf(figures),
      lookBack: isQuiet(figures) ? lookBack(context.store, span, nowMs) : null,
      ...figures,
      quota: windowsOf(context),
      titles: store.outcomes.titles(tasksNamed(figures)),
    };
  });
}

/** A cheap key that changes whenever a scorecard does, and every minute for its countdowns. */
export function scorecardStamp(context: HomeContext): string {
  const { store } = context;
  const minute = Math.floor(context.now() / 60_000);
  const stamps = [store.events.latestId(), store.history.stamp(), store.outcomes.stamp()];
  return [minute, engineIsRunning(context.home), ...stamps].join(" ");
}
