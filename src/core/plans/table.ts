// The readers of plans and lists. To add one, write it in `readers` and give it a row here.
import { clip } from "../text";
import { NO_OUTLINE, outlineOf } from "./outline";
import { isWanted, MAX_OPEN_ITEMS, MAX_PLAN_TASKS, type PlanFault, TOO_MANY_ITEMS } from "./plan";
import { type PlanFile, type PlanReader, type Reading, refused } from "./reader";
import { backlog } from "./readers/backlog";
import { beads } from "./readers/beads";
import { claudeCode } from "./readers/claude-code";
import { kiro } from "./readers/kiro";
import { millwright } from "./readers/millwright";
import { openSpec } from "./readers/open-spec";
import { specKit } from "./readers/spec-kit";
import { taskMaster } from "./readers/task-master";
import { todo } from "./readers/todo";
import { isJson, recordsOf } from "./records";

/** The first that knows a file reads it. The last takes any Markdown. */
const readers: PlanReader[] = [
  taskMaster,
  beads,
  backlog,
  millwright,
  specKit,
  kiro,
  openSpec,
  claudeCode,
  todo,
];

const UNKNOWN_JSON = "it is JSON, but neither Task Master's tasks.json nor Beads' issues.jsonl";

/** As in text that was saved from a terminal. */
const COLOUR_CODE = /[^\P{Cc}\s]\[[\d;]{0,20}m/gu;

/** Without the fence that a chat puts around a whole file. Every line keeps its number. */
function unfenced(text: string): string {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => line.trim() !== "");
  const last = lines.findLastIndex((line) => line.trim() !== "");
  const fence = /^(`{3,})(?:markdown|md|jsonl?)$/i.exec(lines[first]?.trim() ?? "")?.[1];
  const isWhole = fence !== undefined && lines[last]?.trim() === fence;
  return isWhole ? lines.with(first, "").with(last, "").join("\n") : text;
}

function parsed(text: string): Omit<PlanFile, "folders"> | PlanFault {
  if (text.trim() === "") return { line: 1, message: "it is empty, so it has no task to do" };
  if (!isJson(text)) {
    const outline = outlineOf(text);
    return outline.faults[0] ?? { outline, records: [] };
  }
  const records = recordsOf(text);
  return Array.isArray(records) ? { outline: NO_OUTLINE, records } : records;
}

/** All that a file holds, however many of its tasks are open. `folder` is the path of its folder. */
export function readList(text: string, folder = ""): Reading & { format: string } {
  const plain = text
    .replace(/^\uFEFF/, "")
    .replaceAll(/\r\n?/g, "\n")
    .replaceAll(COLOUR_CODE, "");
  const file = parsed(unfenced(plain));
  if ("message" in file) return { ...refused(file.line, file.message), format: "text" };
  const folders = folder.split(/[\\/]/).filter(Boolean);
  for (const reader of readers) {
    const reading = reader.read({ ...file, folders });
    if (!reading) continue;
    const extra = reading.plan.tasks.filter(({ isTicked }) => !isTicked)[MAX_OPEN_ITEMS];
    return { ...(extra ? refused(extra.line, TOO_MANY_ITEMS) : reading), format: reader.format };
  }
  return { ...refused(1, UNKNOWN_JSON), format: "JSON" };
}

export const NO_TASK = { line: 1, message: 'it has no task to do. Write each as "- [ ] Title"' };

/** A plan that is to be filed whole. */
export function parsePlan(markdown: string): Reading {
  const { plan, faults } = readList(markdown);
  const wanted = plan.tasks.filter(isWanted);
  const extra = wanted[MAX_PLAN_TASKS];
  if (extra)
    faults.push({ line: extra.line, message: `a plan has ${MAX_PLAN_TASKS} tasks at most` });
  if (wanted.length === 0 && faults.length === 0) faults.push(NO_TASK);
  return { plan, faults };
}

export function faultWords(faults: PlanFault[]): string {
  return faults
    .slice(0, 10)
    .map(({ line, message }) => `Line ${line}: ${clip(message, 200)}.`)
    .join("\n");
}

export function planFault(markdown: string): string | undefined {
  return faultWords(parsePlan(markdown).faults) || undefined;
}
