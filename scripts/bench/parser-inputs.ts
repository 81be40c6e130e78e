// Inputs of any size for our own parsers. Most repeat the one thing that could make a parser slow.
import { parseSettings } from "../../src/config/settings";
import { parseNote, storedText } from "../../src/core/learning/memory";
import { parsePlan } from "../../src/core/plans/table";
import { unlessRefused } from "../../src/core/refusal";
import { adviceAfter } from "../../src/sessions/runners/claude/advice";
import { parseEvent } from "../../src/sessions/runners/claude/events";
import { narrate } from "../../src/sessions/runners/claude/narration";

export type Parser = {
  title: string;
  parse(text: string): unknown;
  /** Each makes a text of about that many characters. */
  shapes: Record<string, (size: number) => string>;
};

const run = (piece: string, size: number): string => piece.repeat(size / piece.length);

/** Each row gets a name of its own, all of one length. */
function rows(row: (name: string) => string, size: number): string {
  const rowAt = (at: number): string => row(`n${at.toString(36).padStart(4, "0")}`);
  return Array.from({ length: size / rowAt(0).length }, (_, at) => rowAt(at)).join("");
}

const toolResult = (content: string): string =>
  JSON.stringify({ type: "user", message: { content: [{ type: "tool_result", content }] } });

const hookCall = (tool_response: string): string =>
  JSON.stringify({
    type: "control_request",
    request_id: "1",
    request: { input: { tool_calls: [{ tool_name: "Read", tool_response }] } },
  });

function readStream(text: string): unknown {
  return text
    .split("\n")
    .flatMap((line) => parseEvent(line) ?? [])
    .map((event) =>
      event.type === "control_request"
        ? adviceAfter(event.request.input?.tool_calls ?? [], "read", null)
        : narrate(event, "/repo"),
    );
}

export const parsers: Parser[] = [
  {
    title: "Stream events",
    parse: readStream,
    shapes: {
      events: (size) => run(`${toolResult("All 12 tests pass.")}\n`, size),
      lines: (size) => toolResult(run("a line of a file\n", size)),
      remarks: (size) => toolResult(run(" (file state is current", size)),
      refusals: (size) => hookCall(run("it is outside of ", size)),
      nesting: (size) => run("[", size / 2) + run("]", size / 2),
    },
  },
  {
    title: "Config",
    parse: (text) => unlessRefused(() => parseSettings("settings.yaml", text)),
    shapes: {
      models: (size) => `models:\n${rows((name) => `  ${name}: {channel: claude, id: a}\n`, size)}`,
      "unknown keys": (size) => rows((name) => `${name}: 1\n`, size),
      aliases: (size) => `a:\n${rows((name) => `- &${name} 1\n- *${name}\n`, size)}`,
      nesting: (size) => run("[", size / 2) + run("]", size / 2),
      text: (size) => `browserPath: |\n${run("  a line of text\n", size)}`,
    },
  },
  {
    title: "Plan import",
    parse: parsePlan,
    shapes: {
      tasks: (size) => run("- [ ] Add a file\n  It holds the totals.\n  - size: small\n", size),
      dependencies: (size) => `1. [ ] One\n2. [ ] Two\n${run("  - after: 1\n", size)}`,
      backticks: (size) => `- [ ] One\n${run("`", size)} and \``,
      separators: (size) => `- [ ]${run(" ", size)}One\u2028Two`,
    },
  },
  {
    title: "Inbox notes",
    parse: (text) => parseNote(storedText(text)),
    shapes: {
      facts: (size) => run("# A fact\n\nTags: build\n\nSource: a.ts:1 [confirmed]\n\n", size),
      spaces: (size) => `Source: a${run(" ", size)}b`,
      marks: (size) => `Source: a${run(" [confirmed]", size)}b`,
      "open marks": (size) => `Source: a${run(" [confirmed", size)}`,
    },
  },
];
