import { styleText } from "node:util";
import { printable, wrappedLines } from "../core/text";

export type Style = Parameters<typeof styleText>[0];

const hasColours = process.stdout.isTTY && process.stdout.hasColors();

/** Strips control characters from untrusted text, then adds colour. */
export function styled(style: Style, text: string): string {
  return hasColours ? styleText(style, printable(text)) : printable(text);
}

/** Each part must have been through `styled` or `printable`. */
export function printStyled(...parts: string[]): void {
  process.stdout.write(`${parts.join("")}\n`);
}

export function print(text: string): void {
  printStyled(printable(text));
}

export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function indented(text: string, width: number): string {
  return text.replaceAll("\n", `\n${" ".repeat(width)}`);
}

const MAX_WIDTH = 100;

/** Word-wraps `text` after `lead`. Later lines are indented by `hang` columns. */
export function printWrapped(lead: string, text: string, hang = lead.length): void {
  const width = Math.max(20, Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH) - hang);
  const lines = wrappedLines(text, width - 1);
  print(lead + indented(lines.join("\n"), hang));
}

export function clockTime(at: number | string): string {
  return new Date(at).toTimeString().slice(0, 8);
}
