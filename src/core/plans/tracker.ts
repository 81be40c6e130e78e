// Makes a plan of a tracker's entries, which name each other by id and come in any order.
import * as z from "zod";
import { section, sections } from "../markdown";
import { clip, oneLine } from "../text";
import { proseCriteria } from "./details";
import { inOrder } from "./order";
import { MAX_OPEN_ITEMS, type Plan, plannedTask, type PlannedTask, TOO_MANY_ITEMS } from "./plan";
import { type Reading, refused } from "./reader";

const MAX_BODY_CHARACTERS = 40_000;
const MAX_DEPTH = 5;

export type Entry = {
  id: string;
  line: number;
  title: string;
  body: string;
  criteria: string;
  status: string;
  /** The ids that it waits for. */
  needs: string[];
  parent?: string;
  /** If it has children, they are all of its work. */
  isGroup?: boolean;
  heldBecause?: string;
};

export const optionalText = z
  .union([z.string(), z.array(z.string()).transform((lines) => lines.join("\n"))])
  .nullish()
  .transform((text) => text ?? "");

export function faultOf(line: number, { issues: [issue] }: z.ZodError): Reading {
  return refused(line, `${issue?.path.join(".")}: ${issue?.message}`);
}

const DONE = /^(done|closed|completed?|finished|resolved|tombstone)$/;
const DROPPED = /^(cancell?ed|wontdo|wontfix|rejected|archived|duplicate|pinned)$/;
const PUT_OFF = /^(deferred|onhold|draft|(in)?review|blocked)$/;

const statusWord = (status: string): string => status.toLowerCase().replaceAll(/[^a-z]/g, "");

export function standingOf(status: string): Pick<PlannedTask, "isTicked" | "heldBecause"> {
  const word = statusWord(status);
  const isHeld = DROPPED.test(word) || PUT_OFF.test(word);
  const heldBecause = isHeld ? `Its status is "${oneLine(status)}".` : undefined;
  return { isTicked: DONE.test(word), heldBecause };
}

/** One criterion for each item of a list, or else one for all of the text. */
function criteriaFrom(text: string): string[] {
  const items = text.split(/^[ \t]{0,8}(?:[-*+]|\d{1,3}[.)]) +(?:\[.\] +)?/m);
  return proseCriteria(items.filter((item) => !/^\s*#|:\s*$/.test(item) || items.length === 1));
}

type Node = { entry: Entry; task: PlannedTask; holders: Node[]; children: Node[] };

function nodesOf(entries: Entry[]): Map<string, Node> {
  const nodes = new Map<string, Node>();
  // Of two entries with one id, the later is the newer.
  for (const entry of new Map(entries.map((one) => [one.id, one])).values()) {
    const { id, line, title, status } = entry;
    const own = { id, line, number: nodes.size + 1, title: oneLine(title) || id, after: [] };
    const task = plannedTask({ ...own, ...standingOf(status) });
    nodes.set(id, { entry, task, holders: [], children: [] });
  }
  for (const node of nodes.values()) {
    let holder = nodes.get(node.entry.parent ?? "");
    holder?.children.push(node);
    for (; holder && node.holders.length < MAX_DEPTH; holder = nodes.get(holder.entry.parent ?? ""))
      node.holders.push(holder);
  }
  return nodes;
}

/** A child waits for what its parent waits for, and a parent for its children. */
function link(node: Node, nodes: Map<string, Node>): void {
  const { entry, task, holders, children } = node;
  const inherited = holders.flatMap((holder) =>
    holder.entry.needs.filter((id) => !nodes.get(id)?.holders.includes(holder)),
  );
  const ids = [...new Set([...entry.needs, ...inherited])];
  const needed = [...ids.flatMap((id) => nodes.get(id) ?? []), ...children].filter(
    (other) => other !== node && !holders.includes(other) && !other.task.isTicked,
  );
  task.after = needed.map((other) => other.task.number);
  task.afterIds = ids.filter((id) => !nodes.has(id));
  // What blocks it is in the file, so it can wait in the queue.
  if (statusWord(entry.status) === "blocked" && needed.length > 0) task.heldBecause = undefined;
}

function describe({ entry, task, holders: [parent] }: Node): void {
  const whole = parent && sections(parent.entry.body, parent.entry.criteria);
  const context = whole && section(`It is part of: ${parent.task.title}`, whole);
  task.body = clip(sections(entry.body.trim(), context ?? ""), MAX_BODY_CHARACTERS);
  task.criteria = criteriaFrom(entry.criteria.slice(0, MAX_BODY_CHARACTERS));
  task.phase = parent?.task.title ?? "";
}

/** Work that is put off holds back all that waits for it. Work that is given up does not. */
function holdDependents(open: Node[]): void {
  const byNumber = new Map(open.map((node) => [node.task.number, node]));
  const isPutOff = ({ entry, task }: Node): boolean =>
    task.heldBecause !== undefined && !DROPPED.test(statusWord(entry.status));
  const blockers = new Set(open.filter(isPutOff));
  for (const task of inOrder(open.map((node) => node.task))) {
    const node = byNumber.get(task.number);
    const needed = (task.after ?? []).flatMap((number) => byNumber.get(number) ?? []);
    const blocker = needed.find((other) => blockers.has(other));
    if (!node || !blocker || task.heldBecause) continue;
    task.heldBecause = `It waits for "${blocker.task.title}", which is left out.`;
    blockers.add(node);
  }
}

function holdRest({ entry, task, holders, children }: Node): void {
  const isStopped = ({ entry: { status }, task: own }: Node): boolean =>
    own.isTicked || (statusWord(status) !== "blocked" && !!standingOf(status).heldBecause);
  const stopped = holders.find(isStopped)?.entry;
  task.heldBecause = entry.heldBecause ?? task.heldBecause;
  if (stopped) task.heldBecause ??= `It is part of a task whose status is "${stopped.status}".`;
  if (!entry.isGroup || children.length === 0) return;
  task.heldBecause ??= children.every((child) => child.task.isTicked)
    ? "All of its subtasks are done."
    : "Its subtasks stand for it.";
}

export function readEntries(entries: Entry[], own: Pick<Plan, "title" | "numbering">): Reading {
  const nodes = nodesOf(entries);
  const open = [...nodes.values()].filter(({ task }) => !task.isTicked);
  const extra = open[MAX_OPEN_ITEMS];
  if (extra) return refused(extra.entry.line, TOO_MANY_ITEMS);
  for (const node of open) link(node, nodes);
  holdDependents(open);
  for (const node of open) {
    holdRest(node);
    describe(node);
  }
  const tasks = inOrder([...nodes.values()].map(({ task }) => task));
  return { plan: { ...own, intro: "", tasks, leftOut: [] }, faults: [] };
}
