// Beads' issues.jsonl: one issue a line, each with its dependencies.
import * as z from "zod";
import { section, sections } from "../../markdown";
import type { PlanReader } from "../reader";
import { type Entry, faultOf, optionalText, readEntries } from "../tracker";

const dependency = z.object({ depends_on_id: z.string(), type: z.string().default("blocks") });

const issueSchema = z.object({
  id: z.string().min(1),
  title: z.string(),
  status: optionalText,
  issue_type: optionalText,
  priority: z.number().catch(2),
  description: optionalText,
  design: optionalText,
  notes: optionalText,
  acceptance_criteria: optionalText,
  dependencies: z.array(dependency).max(500).nullish(),
});

/** An export may hold other records between its issues. */
const otherRecord = z.object({ _type: z.string().refine((type) => type !== "issue") });
const beadsRecord = z.union([
  z.object({ id: z.string(), issue_type: z.string() }),
  z.object({ id: z.string().includes("-"), title: z.string(), status: z.string() }),
]);

/** Beads also keeps its agents' mail and bookkeeping as issues. */
const NOT_WORK = /^(message|merge-request|molecule|gate|agent|role|rig|convoy|event)$/;

function entryOf(line: number, issue: z.infer<typeof issueSchema>): Entry {
  const { id, title, status, description, design, notes } = issue;
  const kind = issue.issue_type.toLowerCase();
  const linked = (wanted: string): string[] =>
    (issue.dependencies ?? []).flatMap((one) =>
      one.type.toLowerCase() === wanted ? one.depends_on_id : [],
    );
  return {
    id,
    line,
    title,
    status,
    body: sections(description, section("Design", design), section("Notes", notes)),
    criteria: issue.acceptance_criteria,
    needs: [...linked("blocks"), ...linked("waits-for")],
    parent: linked("parent-child")[0],
    isGroup: kind === "epic",
    heldBecause: NOT_WORK.test(kind) ? `Its type is "${kind}", which is no work.` : undefined,
  };
}

export const beads: PlanReader = {
  format: "Beads' issues",
  read({ records }) {
    // "bd list --json" gives the same issues as one list.
    const all = records.flatMap(({ line, value }) =>
      (Array.isArray(value) ? value : [value]).map((one: unknown) => ({ line, value: one })),
    );
    if (!all.slice(0, 100).some(({ value }) => beadsRecord.safeParse(value).success))
      return undefined;
    const latest = new Map<string, { entry: Entry; priority: number }>();
    for (const { line, value } of all) {
      const { data, error } = issueSchema.safeParse(value);
      if (data) latest.set(data.id, { entry: entryOf(line, data), priority: data.priority });
      else if (!otherRecord.safeParse(value).success) return faultOf(line, error);
    }
    const urgentFirst = [...latest.values()].toSorted((a, b) => a.priority - b.priority);
    return readEntries(
      urgentFirst.map(({ entry }) => entry),
      { title: "" },
    );
  },
};
