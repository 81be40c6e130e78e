// One task of Backlog.md: a file whose front matter names it, and whose sections describe it.
import { parseDocument } from "yaml";
import * as z from "zod";
import { unlessBroken } from "../../refusal";
import { oneLine } from "../../text";
import { criteriaIn } from "../checklist";
import { prose } from "../outline";
import { plannedTask } from "../plan";
import { type PlanReader, refused } from "../reader";
import { meaningOf, wordsOf } from "../sections";
import { faultOf, standingOf } from "../tracker";

const MAX_FRONT_MATTER_CHARACTERS = 10_000;

const ids = z.union([z.array(z.string()), z.string().transform((list) => list.split(/[, ]+/))]);

const fieldsSchema = z.object({
  id: z.string().min(1),
  title: z.string().transform(oneLine).pipe(z.string().min(1)),
  status: z.string(),
  dependencies: ids.nullish(),
});

/** Errors are passed over, since Backlog.md itself has written "assignee: @name". */
function fieldsOf(frontMatter: string): unknown {
  const lowered = frontMatter.replaceAll(/^\w+:\s/gm, (key) =>
    key.toLowerCase().replace(/\p{Zs}/u, " "),
  );
  return unlessBroken((): unknown =>
    parseDocument(lowered, { schema: "failsafe", logLevel: "silent" }).toJS(),
  );
}

export const backlog: PlanReader = {
  format: "a Backlog.md task",
  read({ outline: { frontMatter, lines, rows } }) {
    const has = (key: string): boolean => new RegExp(`^${key}:`, "im").test(frontMatter);
    const hasSections = rows.some(
      (row) => row.level === 2 && (wordsOf(row) === "description" || meaningOf(row) === "criteria"),
    );
    if (!["id", "title", "status"].every(has) || !(hasSections || has("created_date")))
      return undefined;
    if (frontMatter.length > MAX_FRONT_MATTER_CHARACTERS)
      return refused(1, "its front matter is over 10,000 characters");
    const fields = fieldsSchema.safeParse(fieldsOf(frontMatter));
    if (!fields.success) return faultOf(1, fields.error);

    const { id, title, status, dependencies } = fields.data;
    const below = lines.slice(lines.indexOf("---", lines.indexOf("---") + 1) + 1);
    const task = plannedTask({
      number: 1,
      line: 1,
      id: id.toLowerCase(),
      title,
      body: prose(below.filter((line) => !/^<!-- [\w:]+ -->$/.test(line))),
      criteria: criteriaIn(rows),
      afterIds: (dependencies ?? []).filter(Boolean).map((other) => other.toLowerCase()),
      ...standingOf(status),
    });
    return { plan: { title: "", intro: "", tasks: [task], leftOut: [] }, faults: [] };
  },
};
