// Task Master's tasks.json: a list of tasks with subtasks, or one such list for each tag.
import * as z from "zod";
import { sections } from "../../markdown";
import { type PlanReader, refused } from "../reader";
import { type Entry, faultOf, optionalText, readEntries } from "../tracker";

const MAIN_TAG = "master";

const id = z.union([z.number(), z.string().min(1)]).transform(String);

const subtaskSchema = z.object({
  id,
  title: z.string(),
  status: optionalText,
  description: optionalText,
  details: optionalText,
  testStrategy: optionalText,
  acceptanceCriteria: optionalText,
  dependencies: z.array(id).max(500).nullish(),
});
const taskSchema = subtaskSchema.extend({ subtasks: z.array(subtaskSchema).nullish() });
const tagsSchema = z.record(z.string(), z.object({ tasks: z.array(taskSchema) }));

/** VS Code's tasks.json has "tasks" too, without an id or a title. */
const hasTasks = z.object({
  tasks: z
    .array(z.looseObject({}).catch({}))
    .refine((all) => all.length === 0 || all.some((one) => "id" in one || "title" in one)),
});

/** A file without tags is the main tag's, as it becomes when Task Master upgrades it. */
function listsIn(value: unknown): [tag: string, list: unknown][] {
  if (hasTasks.safeParse(value).success) return [[MAIN_TAG, value]];
  const fields = z.record(z.string(), z.unknown()).safeParse(value).data ?? {};
  return Object.entries(fields).filter(([, list]) => hasTasks.safeParse(list).success);
}

function entriesOf(tag: string, task: z.infer<typeof taskSchema>): Entry[] {
  const named = (own: string): string => (tag === MAIN_TAG ? own : `${tag}/${own}`);
  const entryOf = (one: z.infer<typeof subtaskSchema>, idOf: (id: string) => string): Entry => ({
    id: named(idOf(one.id)),
    line: 1,
    title: one.title,
    status: one.status,
    body: sections(one.description, one.details),
    criteria: [one.acceptanceCriteria, one.testStrategy].filter(Boolean).join("\n- "),
    needs: (one.dependencies ?? []).map((other) => named(idOf(other))),
  });
  // Among subtasks a bare number is a sibling's if there is one, and otherwise a task's.
  const subtasks = task.subtasks ?? [];
  const siblings = new Set(subtasks.map((one) => one.id));
  const fullId = (own: string): string =>
    siblings.has(own) && !own.includes(".") ? `${task.id}.${own}` : own;
  return [
    { ...entryOf(task, (own) => own), isGroup: true },
    ...subtasks.map((one) => ({ ...entryOf(one, fullId), parent: named(task.id) })),
  ];
}

/** Task Master has been seen to give one id twice. Neither task may hide the other. */
function withOwnIds(entries: Entry[]): Entry[] {
  const counts = new Map<string, number>();
  return entries.map((entry) => {
    const count = (counts.get(entry.id) ?? 0) + 1;
    counts.set(entry.id, count);
    return count === 1 ? entry : { ...entry, id: `${entry.id} (${count})` };
  });
}

export const taskMaster: PlanReader = {
  format: "Task Master's tasks",
  read({ records: [first, second] }) {
    const lists = listsIn(first?.value);
    if (lists.length === 0) return undefined;
    if (second) return refused(second.line, "Task Master's file holds one JSON value");
    const { data, error } = tagsSchema.safeParse(Object.fromEntries(lists));
    if (error) return faultOf(1, error);

    const tags = Object.entries(data)
      .filter(([, { tasks }]) => tasks.length > 0)
      .toSorted(([a], [b]) => Number(b === MAIN_TAG) - Number(a === MAIN_TAG));
    const entries = tags.flatMap(([tag, { tasks }], at) => {
      const heldBecause = at > 0 ? `It belongs to another tag, "${tag}".` : undefined;
      return tasks.flatMap((task) => entriesOf(tag, task)).map((one) => ({ ...one, heldBecause }));
    });
    return readEntries(withOwnIds(entries), { title: "", numbering: "tasks" });
  },
};
