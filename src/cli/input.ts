// Reads the operator's input: a file, standard input, or a yes or no.
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline/promises";
import { messageOf, Refusal } from "../core/refusal";
import { MAX_BODY_BYTES, TOO_LARGE } from "../engine/filing/tasks";
import { printError } from "./output";

/** A file's text, or standard input's for "-". It stops at the limit, so an endless one is refused at once. */
export async function readInput(
  file: string,
  what: "description" | "plan" | "note",
  { maxBytes, tooLarge, next } = {
    maxBytes: MAX_BODY_BYTES,
    tooLarge: TOO_LARGE,
    next: `Commit the long part as a file, and name that file in the ${what}.`,
  },
): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    const source: AsyncIterable<Buffer> = file === "-" ? process.stdin : createReadStream(file);
    for await (const chunk of source) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) break;
    }
    if (bytes <= maxBytes)
      return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const because = `The ${what} cannot be read: ${messageOf(error)}`;
    throw new Refusal(because, "Give it as a UTF-8 text file.", "input");
  }
  throw new Refusal(`The ${what} ${tooLarge}.`, next, "input");
}

/** Empty if there is no terminal. It prompts on standard error, to keep `--json` output valid. */
export async function typed(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return "";
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl+C and Ctrl+D close it with no answer.
  const closed = once(terminal, "close").then(() => "");
  const answer = await Promise.race([terminal.question(prompt).catch(() => ""), closed]);
  terminal.close();
  return answer.trim();
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await typed(`${question} [y/N] `));
}

export async function consents(cost: string, yes: boolean): Promise<boolean> {
  printError(cost);
  if (yes) return true;
  if (process.stdin.isTTY) return confirm("Try the models?");
  const because = "Trying the models needs your consent, and there is no terminal to ask at.";
  throw new Refusal(because, "Add --yes to consent to that cost.", "input");
}
