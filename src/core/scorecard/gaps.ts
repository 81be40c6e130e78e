// What was not verified, grouped so that a gap which 200 tasks share is one line.
import { grouped } from "../grouping";
import { oneLine } from "../text";
import { gateTitle } from "../verdicts/gate-titles";
import { isIdle } from "../verdicts/skips";
import type { Facts } from "./figures";
import type { GapGroup, Scorecard } from "./shape";

/** `gate` is null for what the builder itself said. */
type GapEntry = {
  gate: string | null;
  how: "said" | "skipped" | "waived";
  text: string;
  tasks: number[];
};

type Kind = { text: string; caveat?: string; how: GapEntry["how"]; gate?: RegExp; says?: RegExp };

const OPINIONS = /^(review|jury|judge|lenses)$/;
const BUILDER = /^$/;
const ANY_GATE = /./;

/** Most serious first. A gap gets the first kind that matches, and the last matches any note. */
const KINDS: Kind[] = [
  { text: "No checks ran", caveat: "with no checks", how: "skipped", gate: /^checks$/ },
  { text: "Landed over a reviewer's objections", caveat: "despite a failed review", how: "waived" },
  {
    text: "No model reviewed it",
    caveat: "unreviewed",
    how: "skipped",
    gate: /^review$/,
    says: /workflow/,
  },
  { text: "Unproven: no test fails without it", how: "said", gate: /^proof$/ },
  { text: "No lens judged the pictures", how: "skipped", gate: /^lenses$/, says: /^No lens/ },
  { text: "Ran outside the sandbox", how: "said", gate: /^checks$/, says: /sandbox/ },
  { text: "The builder left things unchecked", how: "said", gate: BUILDER },
  {
    text: "No test proves the fix",
    how: "skipped",
    gate: /^regression-test$/,
  },
  {
    text: "Reviewed by the builder's own model family",
    how: "said",
    gate: OPINIONS,
    says: /shares the builder's lineage/,
  },
  {
    text: "In a language that the gates cannot read",
    how: "said",
    gate: ANY_GATE,
    says: /language (that )?is not/,
  },
  { text: "The reviewer left things unchecked", how: "said", gate: OPINIONS },
  { text: "A gate saw only part of the change", how: "said" },
];

function kindOf({ gate, how, text }: GapEntry): Kind | undefined {
  if (how === "skipped" && isIdle({ gate: gate ?? "", summary: text })) return undefined;
  return KINDS.find(
    (kind) =>
      kind.how === how && (kind.gate?.test(gate ?? "") ?? true) && (kind.says?.test(text) ?? true),
  );
}

function entriesIn({ landings, remarks, skips }: Facts): GapEntry[] {
  const said = (gate: string | null, task: number, texts: string[] = []): GapEntry[] =>
    texts.map((text) => ({ gate, how: "said", text: oneLine(text), tasks: [task] }));
  const waived = remarks.filter(({ outcome }) => outcome === "waived");
  return [
    ...landings.flatMap(({ id, notVerified }) => said(null, id, notVerified)),
    ...remarks.flatMap(({ gate, task, notes }) => said(gate, task, notes.notVerified)),
    ...waived.map(({ gate, task }): GapEntry => {
      return { gate, how: "waived", text: "What it found is left to fix.", tasks: [task] };
    }),
    ...skips.map(({ gate, why, tasks }): GapEntry => ({ gate, how: "skipped", text: why, tasks })),
  ];
}

function tasksOf(entries: GapEntry[]): number[] {
  return [...new Set(entries.flatMap(({ tasks }) => tasks))].sort((a, b) => b - a);
}

function groupOf({ text, caveat }: Pick<Kind, "text" | "caveat">, entries: GapEntry[]): GapGroup {
  const notes = [...grouped(entries, (one) => one.text)]
    .map(([note, same]) => ({ text: note, tasks: tasksOf(same) }))
    .sort((a, b) => b.tasks.length - a.tasks.length);
  return { text, caveat: caveat ?? null, tasks: tasksOf(entries), notes };
}

/** Work that has been reverted is off trunk, and its gaps went with it. */
export function gapGroups(facts: Facts): Pick<Scorecard, "notVerified" | "gatesNotUsed"> {
  const gone = new Set(facts.landings.flatMap(({ id, fate }) => (fate === "reverted" ? id : [])));
  const entries = entriesIn(facts)
    .map((one) => ({ ...one, tasks: one.tasks.filter((task) => !gone.has(task)) }))
    .filter(({ text, tasks }) => text !== "" && tasks.length > 0);
  const byKind = grouped(entries, kindOf);
  const idle = grouped(byKind.get(undefined) ?? [], ({ gate }) => gate);
  return {
    notVerified: KINDS.filter((kind) => byKind.has(kind)).map((kind) =>
      groupOf(kind, byKind.get(kind) ?? []),
    ),
    gatesNotUsed: [...idle].map(([gate, same]) =>
      groupOf({ text: `"${gateTitle(gate ?? "")}" did not run` }, same),
    ),
  };
}
