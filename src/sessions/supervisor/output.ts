import { once } from "node:events";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { JVM_ATTACH_FAILED } from "../../core/decisions/access";
import { clipStart, printable } from "../../core/text";
import type { Redact } from "./redaction";
import type { Session } from "./session";

/** Takes a stream's text in batches of whole lines, each batch without its last newline. */
export type LineReader = {
  /** Of a much longer line only the end is kept, so that memory stays flat. */
  longestLine: number;
  onLines(lines: string): void;
};

/** Puts plain output in the log, and remembers how it ended. `sign` is of a denial, however long before. */
export type PlainOutput = LineReader & { tail(): string; sign?(): string };

const TAIL_LENGTH = 8000;

/** Resolves when the stream has closed. */
export async function readLines(
  stream: Readable,
  reader: LineReader,
  redact: Redact,
): Promise<void> {
  let unfinished = "";
  stream.setEncoding("utf8");
  stream.on("data", (chunk: string) => {
    const end = chunk.lastIndexOf("\n");
    if (end >= 0) reader.onLines(redact(unfinished + chunk.slice(0, end)));
    unfinished = end >= 0 ? chunk.slice(end + 1) : unfinished + chunk;
    if (unfinished.length > 2 * reader.longestLine) {
      // Redacted before the cut, which could otherwise leave half of a secret standing.
      unfinished = clipStart(redact(unfinished), reader.longestLine);
    }
  });
  await once(stream, "close").catch(() => {});
  if (unfinished) reader.onLines(redact(unfinished));
}

export function plainOutput({ log, redact }: Session): PlainOutput {
  let tail = "";
  let sign = "";
  return {
    longestLine: TAIL_LENGTH,
    onLines: (lines) => {
      const text = redact(asDisplayed(lines));
      log("output", text);
      sign ||= JVM_ATTACH_FAILED.exec(text)?.[0] ?? "";
      // Joined whole, a large batch would make a string that only a full collection frees.
      tail = clipStart(`${tail}${text.slice(-TAIL_LENGTH)}\n`, TAIL_LENGTH);
    },
    tail: () => tail.trimEnd(),
    sign: () => sign,
  };
}

/** Drops colours, and of a progress line that redraws itself keeps the last state. */
function asDisplayed(lines: string): string {
  const plain = stripVTControlCharacters(lines);
  if (!plain.includes("\r")) return printable(plain);
  const lastState = (line: string): string => line.split("\r").findLast(Boolean) ?? "";
  return printable(plain.split("\n").map(lastState).join("\n"));
}
