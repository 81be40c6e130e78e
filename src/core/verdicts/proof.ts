// Whether a change's tests have been seen to fail without it. `Proof` is public JSON.
import * as z from "zod";
import { plural } from "../text";

/** It holds the prover in the tree that is proven, and is deleted before any test runs. */
export const PROVER_FOLDER = ".millwright-proof";

export const proofVerdicts = ["proven", "unproven", "not-applicable"] as const;
export type ProofVerdict = (typeof proofVerdicts)[number];

const survivorSchema = z.object({ path: z.string(), line: z.number(), change: z.string() });
export type Survivor = z.infer<typeof survivorSchema>;

export const proofSchema = z.object({
  verdict: z.enum(proofVerdicts),
  because: z.string(),
  /** The small faults that were made on its lines. One that did not compile is not counted. */
  mutants: z.object({ tried: z.number(), caught: z.number(), survivors: z.array(survivorSchema) }),
});
export type Proof = z.infer<typeof proofSchema>;

const HEADINGS: Record<ProofVerdict, string> = {
  proven: "Proven.",
  unproven: "Unproven.",
  "not-applicable": "No proof is needed.",
};

/** The word for a row, a commit or a card. */
export const proofLabel = (verdict: ProofVerdict | null | undefined): string | undefined =>
  verdict === "proven" || verdict === "unproven" ? verdict : undefined;

export const proofHeading = ({ verdict }: Pick<Proof, "verdict">): string => HEADINGS[verdict];

/** Its reason, and what came of the faults. */
export function proofDetail({ because, mutants: { tried, caught } }: Proof): string {
  if (tried === 0) return because;
  return `${because} Tests noticed ${caught} of ${plural(tried, "small fault")} on its lines.`;
}

export const proofWords = (proof: Proof): string => `${proofHeading(proof)} ${proofDetail(proof)}`;

export const unnoticedWords = ({ change }: Survivor): string => `${change} and no test noticed.`;

export function survivorLines({ mutants }: Proof): string[] {
  return mutants.survivors.map((one) => `${one.path}:${one.line}: ${unnoticedWords(one)}`);
}
