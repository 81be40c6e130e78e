// The rows of one tree as the editor last drew them, and what must be drawn again.
//
// The editor forgets every row under one that is refreshed, until it has fetched them anew, and
// rebuilds their buttons. A click in that moment is lost, or reaches its command with no row.
// So only what looks different is refreshed, and a row keeps its object for as long as it is listed.

export type RowSource<Node, Row> = {
  children(parent?: Node): Node[];
  /** Unique in the tree. */
  id(node: Node): string;
  row(node: Node): Row;
};

/** `children` is set once the editor has asked for them. */
type Branch<Node> = { node?: Node; children?: Entry<Node>[] };
type Entry<Node> = Branch<Node> & { node: Node; id: string; look: string };

export class Rows<Node extends object, Row> {
  readonly #root: Branch<Node> = {};
  readonly #entries = new WeakMap<object, Entry<Node>>();

  /** Two rows with the same `lookOf` cannot be told apart on screen. */
  constructor(
    private readonly source: RowSource<Node, Row>,
    private readonly lookOf: (row: Row) => string,
  ) {}

  has(node: object): boolean {
    return this.#entries.has(node);
  }

  children(parent?: Node): Node[] {
    const branch = parent ? this.#entries.get(parent) : this.#root;
    if (!branch) return [];
    branch.children ??= this.source.children(parent).map((node) => this.#enter(node));
    return branch.children.map(({ node }) => node);
  }

  /** From top to bottom. */
  all(branch: Branch<Node> = this.#root): Node[] {
    return (branch.children ?? []).flatMap((entry) => [entry.node, ...this.all(entry)]);
  }

  /** Reads the source again, and returns the nodes to refresh. `undefined` is the whole tree. */
  update(branch: Branch<Node> = this.#root): (Node | undefined)[] {
    const before = branch.children;
    if (!before) return [];
    const known = new Map(before.map((entry) => [entry.id, entry]));
    const changed: (Node | undefined)[] = [];
    branch.children = this.source.children(branch.node).map((node) => {
      const entry = known.get(this.source.id(node));
      if (!entry) return this.#enter(node);
      Object.assign(entry.node, node);
      const look = this.lookOf(this.source.row(entry.node));
      const below = this.update(entry);
      changed.push(...(look === entry.look ? below : [entry.node]));
      entry.look = look;
      return entry;
    });
    const isSameList =
      branch.children.length === before.length &&
      branch.children.every((entry, at) => entry === before[at]);
    return isSameList ? changed : [branch.node];
  }

  #enter(node: Node): Entry<Node> {
    const entry = { node, id: this.source.id(node), look: this.lookOf(this.source.row(node)) };
    this.#entries.set(node, entry);
    return entry;
  }
}
