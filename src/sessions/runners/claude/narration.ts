import { sep } from "node:path";
import * as z from "zod/mini";
import { clip, oneLine, plural } from "../../../core/text";
import type { Activity } from "../../../core/workflows/session";
import { MAX_LINE_LENGTH, MAX_SPEECH_LENGTH } from "../../supervisor/event-log";
import { type Block, type ClaudeEvent, textOf } from "./events";

type Line = Omit<Activity, "atMs">;

const RESULT_LINES = 4;
/** Claude Code's answer to a report, which the terminal has just shown. */
const REPORT_TAKEN = "Structured output provided successfully";

/** What a person watching the session should see of one event. */
export function narrate(event: ClaudeEvent, cwd: string): Line[] {
  const relative = (text: string): string => text.replaceAll(cwd + sep, "");
  switch (event.type) {
    case "assistant":
      return event.message.content.flatMap((block): Line[] => {
        if (block.type === "tool_use") return [{ kind: "tool", text: toolCall(block, relative) }];
        if (!block.text?.trim()) return [];
        const text = clip(relative(block.text.trim()), MAX_SPEECH_LENGTH);
        return [{ kind: event.error ? "error" : "speech", text }];
      });
    case "user":
      return event.message.content
        .filter((block) => block.type === "tool_result" && textOf(block.content) !== REPORT_TAKEN)
        .map((block) => ({
          kind: block.is_error ? "error" : "result",
          text: excerpt(relative(textOf(block.content))),
        }));
    case "system":
      if (event.subtype !== "api_retry") return [];
      return [
        {
          kind: "notice",
          text: `The model's service failed (${event.error?.replaceAll("_", " ")}). Trying again.`,
        },
      ];
    default:
      return [];
  }
}

const reportSchema = z.object({
  status: z.optional(z.string()),
  verdict: z.optional(z.string()),
  summary: z.optional(z.string()),
  findings: z.optional(
    z.array(z.object({ path: z.string(), line: z.number(), problem: z.string() })),
  ),
});

function reportText(input: unknown): string {
  const { status, verdict, summary, findings = [] } = reportSchema.safeParse(input).data ?? {};
  const details = findings.map(({ path, line, problem }) => `${path}:${line}: ${problem}`);
  return [`Report: ${verdict ?? status ?? "the result"}`, summary, ...details]
    .filter(Boolean)
    .join("\n");
}

function toolCall({ name = "", input = {} }: Block, relative: (text: string) => string): string {
  if (name === "StructuredOutput") return clip(reportText(input), MAX_SPEECH_LENGTH);
  const subjects = [input.command, input.pattern, input.file_path, input.path, input.name];
  const words = [name, ...subjects.filter((subject) => typeof subject === "string")];
  return clip(oneLine(relative(words.join(" "))), MAX_LINE_LENGTH);
}

function excerpt(result: string): string {
  const lines = result
    .replaceAll(/<\/?tool_use_error>| \(file state is current[^)]{0,200}\)/g, "")
    .split("\n")
    .filter((line) => line.trim());
  const shown = lines.slice(0, RESULT_LINES).map((line) => clip(line, MAX_LINE_LENGTH));
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`… and ${plural(rest, "more line")}`] : [])].join("\n");
}
