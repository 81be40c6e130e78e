// Turns the models' replies into a verdict. Any doubt counts against the change.
import type { ProposedNote } from "../../core/learning/lessons";
import { bullets, section, sections } from "../../core/markdown";
import { clip, oneLine } from "../../core/text";
import type { Criterion } from "../../core/contract";
import { debtFor, type Notes } from "../../core/verdicts/notes";
import {
  type Finding,
  findingList,
  findingWords,
  type Review,
  reviewSchema,
} from "../../core/workflows/outputs";
import type { AgentsRequest, GateInput, GateResult, Reply, Verdict } from "../gate";
import { type Judged, judged } from "./citations";

export type ReviewRequest = Omit<AgentsRequest, "kind"> & {
  /** The prose criteria that the first reply must give evidence for. */
  asked: Criterion[];
  /** The builder's notes that the first reply may accept. */
  offered?: ProposedNote[];
  examined: string;
  notVerified: string[];
};

/** A finding that has no file or line. */
export const generalFinding = (problem: string): Finding => ({ path: "", line: 0, problem });

/** An approval that lists a blocking finding contradicts itself, and counts as REVISE. */
function blocking({ verdict, findings }: Review): Finding[] {
  const found = findings.filter(({ severity }) => severity !== "style");
  if (verdict === "REVISE" && findings.length === 0)
    return [generalFinding("It asked for changes, and named no finding.")];
  return found.map(({ path, line, problem }) => ({ path, line, problem }));
}

function notesOn(
  request: ReviewRequest,
  replies: Reply[],
  reviews: Review[],
  criteria: Judged[],
): Notes {
  const { role, models = 1 } = request;
  const style = reviews
    .flatMap(({ findings }) => findings)
    .filter((one) => one.severity === "style");
  const kin = replies.filter(({ sharesLineage }) => sharesLineage).map(({ model }) => model);
  const accepted = request.offered?.filter((_, at) => reviews[0]?.acceptedNotes?.includes(at + 1));
  return {
    ...(accepted?.length && { acceptedNotes: accepted }),
    debts: style.map(debtFor),
    criteria: criteria.map(({ id, met, evidence }) => ({ id, met, evidence })),
    notVerified: [
      ...reviews.flatMap(({ notVerified = [] }) => notVerified),
      ...kin.map((model) => `The ${role} (${model}) shares the builder's lineage.`),
      ...(replies.length < models ? [`Only one model could sit as ${role}.`] : []),
      ...request.notVerified,
    ],
  };
}

export function verdictOn(
  request: Pick<ReviewRequest, "role" | "examined">,
  findings: Finding[],
  notes: Notes,
): Verdict {
  const [first] = findings;
  if (!first) return { kind: "passed", examined: [request.examined], ...notes };
  const opening = `The ${request.role} asked for changes.`;
  return {
    kind: "failed",
    because: `${opening} ${clip(oneLine(findingWords(first)), 200)}`,
    next: `${opening} Put each finding right or show why it is mistaken, and answer each by its number under "answers".\n\n${findingList(findings)}`,
    ...notes,
    findings,
  };
}

export async function askReviewers(input: GateInput, request: ReviewRequest): Promise<GateResult> {
  const { role, prompt, models, asked } = request;
  const ask = (text: string): GateResult => {
    return { kind: "needsRuns", requests: [{ kind: "agents", role, prompt: text, models }] };
  };
  const result = input.results.at(-1);
  if (result?.kind !== "agents") return ask(prompt);
  const reviews = result.replies.flatMap(({ output }) => reviewSchema.safeParse(output).data ?? []);
  const [first] = reviews;
  if (!first || reviews.length < result.replies.length) {
    const next =
      "There was no valid review, which is no fault of yours. Check your work and finish.";
    return { kind: "failed", because: `The ${role} gave no valid verdict.`, next };
  }

  const criteria = await judged(asked, first, input);
  const objections = reviews.flatMap(blocking);
  const unmet = criteria.filter(({ met }) => !met);
  const words = unmet.map(({ id, evidence }) => {
    return `Criterion ${id} is not met (${input.assignment.criteria[id - 1]}). ${evidence}`;
  });
  // A bad citation is the judge's mistake, so it gets one more try before the builder is sent back.
  const isBadCitation = unmet.length > 0 && unmet.every(({ isUnsupported }) => isUnsupported);
  if (isBadCitation && objections.length === 0 && input.results.length === 1) {
    const again = `${bullets(words)}\n\nCite what is really there, or say that the criterion is not met.`;
    return ask(sections(prompt, section("An earlier answer's citations did not hold", again)));
  }
  const notes = notesOn(request, result.replies, reviews, criteria);
  return verdictOn(request, [...objections, ...words.map(generalFinding)], notes);
}
