// Keeps the number of questions down: one ballot for related ones, and an alarm when they multiply.
import type { Ballot } from "./ballot";
import { crossingsOf, type Fact, keyOf } from "./facts";

type Asker = { id: number; stream: string | null };

const REDS_PER_ALARM = 3;

/** Kinds that do not count towards an alarm, since they come up however well a task is specified. */
const ROUTINE: Ballot["topic"][] = ["landing", "phase", "access"];

/** A lone task is its own stream. */
export function isOfStream({ stream, tasks }: Ballot, task: Asker): boolean {
  return task.stream === null ? tasks.includes(task.id) : stream === task.stream;
}

export function union(...lists: Fact[][]): Fact[] {
  return [...new Map(lists.flat().map((fact) => [keyOf(fact), fact])).values()];
}

/**
 * The open red ballot that these facts belong with. The task can simply `join` one that asks them
 * already. With one of its stream about the same kind of thing, the two `merge` into a new ballot.
 */
export function relatedBallot(
  open: readonly Ballot[],
  task: Asker,
  facts: readonly Fact[],
): { ballot: Ballot; how: "join" | "merge" } | undefined {
  const reds = open.filter(({ colour, topic }) => colour === "red" && topic === "change");
  const crossings = crossingsOf(facts);
  const shared = (ballot: Ballot): number =>
    crossings.filter((fact) => ballot.facts.map(keyOf).includes(keyOf(fact))).length;
  const isAlike = (ballot: Ballot): boolean =>
    crossings.some(
      ({ kind, floor }) => floor === "red" && ballot.facts.some((fact) => fact.kind === kind),
    );

  const whole = reds.find((ballot) => shared(ballot) > 0 && shared(ballot) === crossings.length);
  const sibling = reds.find((ballot) => isOfStream(ballot, task) && isAlike(ballot));
  if (sibling && !whole) return { ballot: sibling, how: "merge" };
  const asking = whole ?? reds.find((ballot) => shared(ballot) > 0);
  return asking && { ballot: asking, how: "join" };
}

/** Of the last day's ballots, the red decisions that call for an alarm in the task's stream. */
export function redsToAlarm(lastDay: readonly Ballot[], task: Asker): Ballot[] {
  const own = lastDay.filter((ballot) => isOfStream(ballot, task));
  const sinceAlarm = own.slice(own.findLastIndex(({ topic }) => topic === "alarm") + 1);
  const reds = sinceAlarm.filter(
    ({ colour, topic }) => colour === "red" && !ROUTINE.includes(topic),
  );
  return reds.length >= REDS_PER_ALARM ? reds : [];
}
