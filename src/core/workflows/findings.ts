import * as z from "zod";

export const findingSchema = z.object({ path: z.string(), line: z.number(), problem: z.string() });
export type Finding = z.infer<typeof findingSchema>;

/** A finding about no one place, such as an unmet criterion, has an empty path. */
export function findingWords({ path, line, problem }: Finding): string {
  return path === "" ? problem : `${path}:${line}: ${problem}`;
}

export function findingList(findings: readonly Finding[]): string {
  return findings.map((finding, at) => `${at + 1}. ${findingWords(finding)}`).join("\n");
}
