// The protocol has no typed result, so the agent ends its last message with JSON, which is checked here.
import * as z from "zod";
import { fenced, section } from "../../../core/markdown";
import { clip } from "../../../core/text";
import { parseJson } from "../../read-json";

type Schema = Record<string, unknown>;

const MAX_STARTS_TRIED = 200;

export function resultRequest(schema: Schema): string {
  const ask =
    "Nobody can answer a question now. When you are done, end your last message with one JSON object that fits this schema.";
  return section("Your result", `${ask}\n\n${fenced(JSON.stringify(schema), "json")}`);
}

/** The object that the message ends with, whatever words or fence stand around it. */
function lastObject(message: string): unknown {
  const text = message.slice(0, message.lastIndexOf("}") + 1);
  const starts = [...text.matchAll(/\{\s*"/g)].map(({ index }) => index);
  // From the front, so that an object is found before those inside it.
  const tried = [...starts.slice(0, MAX_STARTS_TRIED), ...starts.slice(-MAX_STARTS_TRIED)];
  for (const start of tried) {
    const found = parseJson(text.slice(start), z.looseObject({}));
    if (found) return found;
  }
  return undefined;
}

/** The result, or what to tell the model so that it gives one. */
export function readResult(message: string, schema: Schema): { output: unknown; fault?: string } {
  const again = "Change no file. Answer with only the JSON object of your result.";
  const output = lastObject(message);
  if (output === undefined) return { output, fault: `Your message held no result. ${again}` };
  const { error } = z.fromJSONSchema(schema).safeParse(output);
  // The engine drops the fields that it does not know.
  const issues = error?.issues.filter(({ code }) => code !== "unrecognized_keys") ?? [];
  if (issues.length === 0) return { output };
  const problems = clip(z.prettifyError({ issues }), 2000);
  return { output, fault: `Your result does not fit the schema.\n\n${problems}\n\n${again}` };
}
