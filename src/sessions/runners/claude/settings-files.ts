// The operator's own Claude Code settings. No session loads them: we read the parts that we take.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { messageOf, Refusal } from "../../../core/refusal";
import { userHome } from "../../access/host";

/** Where Claude Code keeps the user's settings and transcripts. */
export function claudeFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude"));
}

export function userSettingsFile(env: NodeJS.ProcessEnv): string {
  return join(claudeFolder(env), "settings.json");
}

export function projectSettingsFiles(checkout: string): string[] {
  return ["settings.json", "settings.local.json"].map((name) => join(checkout, ".claude", name));
}

function unusable(file: string, fault: string): Refusal {
  return new Refusal(
    `Claude Code's settings in ${file} cannot be used, and its agents do not start without them: ${fault}.`,
    "Mend that file, then retry.",
  );
}

function textOf(file: string): string {
  try {
    const bytes = readFileSync(file);
    // Windows PowerShell writes UTF-16. The decoder drops the byte order mark of either encoding.
    const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
    return new TextDecoder(isUtf16 ? "utf-16le" : "utf-8").decode(bytes);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)\b/.test(messageOf(error))) return "";
    throw unusable(file, messageOf(error));
  }
}

const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:\\.|[^"\\])*")|,(?=\s*[\]}])/g;

/** Comments and trailing commas are accepted, since the rules around them are plain. */
function jsonIn(file: string): unknown {
  const blanked = (found: string, quoted?: string): string => quoted ?? found.replaceAll(/./g, " ");
  const text = textOf(file)
    .replaceAll(STRING_OR_COMMENT, blanked)
    .replaceAll(STRING_OR_LAST_COMMA, blanked);
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    // The error's own words may quote the file, which may hold a key.
    const at = /at position (\d+)/.exec(messageOf(error))?.[1];
    const where = at ? `line ${text.slice(0, Number(at)).split("\n").length}` : "it";
    throw unusable(file, `${where} is not JSON`);
  }
}

/** A missing or empty file sets nothing. Throws a refusal for one that is broken. */
export function readSettingsFile<T>(file: string, schema: z.core.$ZodType<T>): T {
  const parsed = z.safeParse(schema, jsonIn(file));
  if (parsed.success) return parsed.data;
  const key = parsed.error.issues[0]?.path.join(".");
  throw unusable(file, key ? `"${key}" is not a valid value` : "it is not a JSON object");
}
