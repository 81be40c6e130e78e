// Auto-run files and links out of the repository are red. Edits to agents' instructions are yellow.
import { createHash } from "node:crypto";
import { changeVerb, type FileDiff, normalisedPatch, shownDiff } from "../../core/changes/diff";
import { AUTO_RUN_KIND, type Fact, INSTRUCTIONS_KIND } from "../../core/decisions/facts";
import { oneLine, plural } from "../../core/text";
import type { Gate, GateInput } from "../gate";
import { isListedFolder, Layout } from "./layout";
import { outwardLinkFacts } from "./links";
import { type Reach, reachOf, scriptsCalled } from "./reach";
import type { Row } from "./table";

/** Why a file counts. With `part`, only a change to that part does. */
type Concern = Pick<Row, "kind" | "what"> & { part?: (text: string) => unknown[] };

type Texts = Record<"before" | "after", Map<string, string>>;

/** A limit, because the facts are stored and every view of a ballot reads them. */
const MAX_DIFF_CHARACTERS = 400_000;

const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex");

const isLinkOrSubmodule = ({ patch }: FileDiff): boolean =>
  /^(index \S+|\w+( file)? mode) 1[26]0000$/m.test(patch);

function folderConcerns(path: string, layout: Layout): Concern[] {
  const kinds = layout.rowsThrough(path).map(({ kind }) => kind);
  if (layout.namesOf(path).some(isListedFolder)) kinds.push(AUTO_RUN_KIND);
  const what = "a link or submodule in place of a folder whose files tools load unasked";
  return [...new Set(kinds)].map((kind) => ({ kind, what }));
}

function concernsOf(file: FileDiff, layout: Layout, reach: Reach): Concern[] {
  const isIt = ({ path }: { path: string }): boolean => path === file.path;
  const listed = layout.rowsOf(file.path).map(([{ kind, what, part }, name]): Concern => {
    const through = name === file.path ? "" : `also reached as ${name}, `;
    return { kind, what: through + what, part: part && ((text) => part(text, name)) };
  });
  const named = reach.files.filter(isIt).map(({ kind, by }): Concern => {
    return {
      kind,
      what: `which ${by} ${kind === AUTO_RUN_KIND ? "runs" : "gives to later agents"}`,
    };
  });
  const called = reach.scripts.filter(isIt).map(({ name, by }): Concern => {
    const what = `in the script "${name}", which ${by === file.path ? "an install" : by} runs`;
    return { kind: AUTO_RUN_KIND, what, part: (text) => scriptsCalled(name, file.path, text) };
  });
  const asFolder = isLinkOrSubmodule(file) ? folderConcerns(file.path, layout) : [];
  return [...listed, ...named, ...called, ...asFolder];
}

/** Undefined if it cannot be read. */
function partOf(part: NonNullable<Concern["part"]>, text: string | undefined): string | undefined {
  try {
    return JSON.stringify(text === undefined ? [] : part(text));
  } catch {
    return undefined;
  }
}

/** `change` is what a decision covers. It is the same after a clean rebase. */
function touched(
  concern: Concern,
  file: FileDiff,
  texts: Texts,
): { what: string; change: unknown }[] {
  const { what, part } = concern;
  if (!part || isLinkOrSubmodule(file)) return [{ what, change: normalisedPatch(file) }];
  const before = partOf(part, texts.before.get(file.path));
  const after = partOf(part, texts.after.get(file.path));
  // The tool that reads it may be more forgiving than the parser here.
  if (after === undefined)
    return [
      { what: "which does not parse, so what it runs is unknown", change: normalisedPatch(file) },
    ];
  return (before ?? "[]") === after ? [] : [{ what, change: [before, after] }];
}

function factOn(file: FileDiff, concerns: Concern[], texts: Texts): Fact | undefined {
  for (const kind of [AUTO_RUN_KIND, INSTRUCTIONS_KIND]) {
    const found = concerns.flatMap((one) => (one.kind === kind ? touched(one, file, texts) : []));
    if (!found[0]) continue;
    return {
      kind,
      name: file.path,
      detail: digest([...new Set(found.map(({ change }) => digest(change)))].toSorted()),
      floor: kind === AUTO_RUN_KIND ? "red" : "yellow",
      text: oneLine(`It ${changeVerb(file)} ${file.path}, ${found[0].what}.`),
      path: file.path,
    };
  }
  return undefined;
}

type AutoRunInput = Pick<GateInput, "before" | "after" | "diff" | "links" | "ownHooks">;

export async function autoRunFacts(input: AutoRunInput): Promise<Fact[]> {
  const [diff, paths, links, own] = await Promise.all([
    input.diff(),
    input.after.paths(),
    input.links?.() ?? new Map<string, string>(),
    input.ownHooks?.() ?? { paths: [], commands: [] },
  ]);
  // What is deleted may still be named by what stays.
  const deleted = diff.filter(({ status }) => status === "deleted").map(({ path }) => path);
  const layout = new Layout([...paths, ...deleted], links);
  const reach = await reachOf(input.after, layout, own);

  const files = diff.map((file) => ({ file, concerns: concernsOf(file, layout, reach) }));
  const partial = files.flatMap(({ file, concerns }) =>
    concerns.some(({ part }) => part) ? file.path : [],
  );
  const [before, after] = await Promise.all([
    input.before.read(partial),
    input.after.read(partial),
  ]);
  const found = files.flatMap(({ file, concerns }) => {
    const fact = factOn(file, concerns, { before, after });
    return fact ? [{ file, fact }] : [];
  });
  const room = Math.floor(MAX_DIFF_CHARACTERS / found.length);
  const facts = found.map(({ file, fact }) => ({ ...fact, diff: shownDiff(file, room) }));
  return [...facts, ...outwardLinkFacts(diff, links)];
}

export const autoRun: Gate<"auto-run"> = {
  name: "auto-run",
  async judge(input) {
    const [first, ...rest] = await autoRunFacts(input);
    if (first) return { kind: "needsDecision", facts: [first, ...rest] };
    return { kind: "passed", examined: [plural((await input.diff()).length, "file")] };
  },
};
