// The side bar's trees. Redraws pause after a click, so that a double click stays on one row.
import * as vscode from "vscode";
import { Clicks } from "./clicks";
import { Rows, type RowSource } from "./rows";

/** The editor puts a refresh off for as long as requests follow each other within 200 ms. */
const REDRAW_GAP_MS = 300;
/** How long it takes for a redraw to appear and for a person to react to it. */
const SETTLING_MS = 600;

type TreeSpec<Node> = RowSource<Node, vscode.TreeItem> & { changes: vscode.Event<void>[] };
type Tree = { has(node: object): boolean; redraw(): void; isDue: boolean };

/** A command's arguments are left out: they are the row's node, which is kept up to date. */
function lookOf({ command, tooltip, ...row }: vscode.TreeItem): string {
  const tip = typeof tooltip === "object" ? tooltip.value : tooltip;
  return JSON.stringify([row, command?.command, tip]);
}

export class Trees implements vscode.Disposable {
  readonly #trees: Tree[] = [];
  readonly #subscriptions: vscode.Disposable[] = [];
  readonly #clicks = new Clicks();
  /** For each row that has taken the place of another: which one, and when. */
  readonly #arrivals = new WeakMap<object, { over: object; atMs: number }>();
  #redrawnAtMs = -Infinity;
  #timer: NodeJS.Timeout | undefined;

  provider<Node extends object>(spec: TreeSpec<Node>): vscode.TreeDataProvider<Node> {
    const rows = new Rows(spec, lookOf);
    const change = new vscode.EventEmitter<Node[] | undefined>();
    const redraw = (): void => {
      const before = rows.all();
      const changed = rows.update();
      if (changed.length === 0) return;
      this.#noteRedraw(before, rows.all());
      const nodes = changed.filter((node) => node !== undefined);
      change.fire(nodes.length < changed.length ? undefined : nodes);
    };
    const tree = { has: (node: object) => rows.has(node), redraw, isDue: false };
    const markDue = (): void => {
      tree.isDue = true;
      this.#timer ??= setTimeout(() => this.#redraw());
    };
    this.#trees.push(tree);
    this.#subscriptions.push(change, ...spec.changes.map((event) => event(markDue)));
    return {
      onDidChangeTreeData: change.event,
      getChildren: (parent) => rows.children(parent),
      getTreeItem: (node) => Object.assign(spec.row(node), { id: spec.id(node) }),
    };
  }

  /** Call it for every command. Returns whether this is the second click of a double click on a row. */
  isRepeat(command: string, argument: unknown): boolean {
    const isRow = argument instanceof Object && this.#trees.some((tree) => tree.has(argument));
    return isRow && this.#clicks.isRepeat(argument, command, performance.now());
  }

  /** The row that was in this one's place a moment ago, and that a click may have been meant for. */
  displacedBy(node: unknown): unknown {
    const arrival = node instanceof Object ? this.#arrivals.get(node) : undefined;
    return arrival && performance.now() - arrival.atMs < SETTLING_MS ? arrival.over : undefined;
  }

  dispose(): void {
    clearTimeout(this.#timer);
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  #noteRedraw(before: object[], after: object[]): void {
    const atMs = (this.#redrawnAtMs = performance.now());
    for (const [at, node] of after.entries()) {
      const over = before[at];
      if (over && over !== node) this.#arrivals.set(node, { over, atMs });
    }
  }

  #redraw(): void {
    const nowMs = performance.now();
    const gapMs = this.#redrawnAtMs + REDRAW_GAP_MS - nowMs;
    const waitMs = Math.max(this.#clicks.stillForMs(nowMs), gapMs);
    this.#timer = waitMs > 0 ? setTimeout(() => this.#redraw(), waitMs) : undefined;
    if (this.#timer) return;
    for (const tree of this.#trees.filter(({ isDue }) => isDue)) {
      tree.isDue = false;
      tree.redraw();
    }
  }
}
