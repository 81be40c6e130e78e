// Chooses the faults to make on a change's lines, in an order that only its patch decides.
import { createHash } from "node:crypto";
import { around, childAt, type SourceTree, type SyntaxNode } from "../../code/source-tree";
import { grouped } from "../../core/grouping";
import type { Survivor } from "../../core/verdicts/proof";
import type { Sides } from "./changed-code";
import { BOUNDARY, CONDITION, type Edit, FAULT_KINDS } from "./fault-kinds";
import type { Replacement } from "./orders";
import { isFunction, isProse, shapesOf } from "./shapes";

/** One that `mayBeHarmless` moves a boundary that the old code did not have, as in `a > b ? a : b`. */
export type Fault = Survivor & Replacement & { mayBeHarmless?: boolean };

/** `key` is the same for the same fault in the same code, wherever that stands. */
type Site = Fault & { key: string; lastLine: number; kind: number; owner: string };

/** Some will not compile, so there are more than are ever counted. */
const MAX_FAULTS = 16;

/** No test should have to notice what is logged or imported, or what the code asserts of itself. */
const ASIDE =
  /^(require|import|debug\w*!?|(debug_)?assert\w*!?|console\.\w+|(\w+\.)*_?(log|logger|logging)\.\w+|(log::)?(trace|info|warn)!)$/i;

function isAside(tree: SourceTree, node: SyntaxNode): boolean {
  if (/^(assert_statement|token_tree|regex|attribute_item)$/.test(node.type)) return true;
  const call = node.type === "expression_statement" || node.type === "variable_declarator";
  const subject = call ? (childAt(node, "value") ?? node.children[0]) : node;
  if (!subject || !/^(call(_expression)?|(method|macro)_invocation)$/.test(subject.type))
    return false;
  return ASIDE.test(tree.textOf(subject).split("(", 1)[0] ?? "");
}

function sitesIn(tree: SourceTree): Site[] {
  const shapes = shapesOf(tree, { ignoresWording: true });
  // Any edit of a function inside it would make such a node look new.
  const holdsCode = new Set<SyntaxNode | undefined>();
  for (const node of tree.nodes.toReversed()) {
    const hasBlock = isFunction(node) && childAt(node, "body")?.type.endsWith("block");
    if (hasBlock || holdsCode.has(node)) holdsCode.add(node).add(node.parent);
  }
  const siteOf = ({ at, text, change, about }: Edit, kind: number, variant: string): Site => {
    const [line, lastLine] = [tree.lineAt(about.start), tree.lineAt(about.end)];
    const key = `${kind} ${variant} ${shapes.get(about)}`;
    return {
      path: tree.path,
      line,
      lastLine,
      change,
      start: at.start,
      end: at.end,
      text,
      key,
      kind,
      owner: tree.textOf(childAt(around(about, isFunction), "name")),
    };
  };
  let skipTo = 0;
  return tree.nodes.flatMap((node) => {
    if (node.start < skipTo || !node.isNamed) return [];
    if (node.parent && (shapes.get(node) === "" || isProse(tree, node) || isAside(tree, node))) {
      skipTo = node.end;
      return [];
    }
    return FAULT_KINDS.flatMap((make, kind) =>
      make(tree, node)
        .filter(({ about }) => !holdsCode.has(about))
        .map((edit) => siteOf(edit, kind, /always \w+$/.exec(edit.change)?.[0] ?? "")),
    );
  });
}

/** One from each line before a second from any. */
function spread(sites: Site[], seed: string): Site[] {
  const lines = [...grouped(sites, ({ path, line }) => `${path}:${line}`).values()];
  const ranked = lines.flatMap((own, at) => {
    const chance = createHash("sha1").update(`${seed} ${at}`).digest().readUInt32BE();
    return own.toSorted((a, b) => a.kind - b.kind).map((site, turn) => ({ site, turn, chance }));
  });
  return ranked.toSorted((a, b) => a.turn - b.turn || a.chance - b.chance).map(({ site }) => site);
}

/**
 * `added` has each file's new lines. Code that only moved gets faults if nothing else can. It `dropsACondition`
 * if a function that stays has lost one.
 */
export function faultsFor(
  sides: Sides,
  added: Map<string, number[]>,
  seed: string,
): { faults: Fault[]; dropsACondition: boolean } {
  const [before, after] = [sides.before.flatMap(sitesIn), sides.after.flatMap(sitesIn)];
  const [old, now] = [before, after].map((sites) => grouped(sites, ({ key }) => key));
  const growth = ({ key }: Site): number =>
    (now?.get(key)?.length ?? 0) - (old?.get(key)?.length ?? 0);
  const touched = after.filter(({ path, line, lastLine }) =>
    added.get(path)?.some((one) => line <= one && one <= lastLine),
  );
  const fresh = touched.filter((site) => growth(site) > 0);
  const lost = before.filter((site) => growth(site) < 0);
  const movesNoBoundary = !lost.some(({ kind }) => kind === BOUNDARY);
  const owners = new Set(after.map(({ owner }) => owner));
  const faults = spread(fresh.length > 0 ? fresh : touched, seed)
    .slice(0, MAX_FAULTS)
    .map(({ path, line, change, start, end, text, kind }) => {
      return {
        path,
        line,
        change,
        start,
        end,
        text,
        mayBeHarmless: kind === BOUNDARY && movesNoBoundary,
      };
    });
  return {
    faults,
    dropsACondition: lost.some(({ kind, owner }) => kind === CONDITION && owners.has(owner)),
  };
}
