import { oneLine } from "../../core/text";
import { literal } from "../state/text";

/** Both arguments are Markdown already. With no content there is no heading either. */
export function part(heading: string, content: string): string {
  return content === "" ? "" : `### ${heading}\n\n${content}`;
}

export function nextStep(text: string): string {
  return `> **Next:** ${literal(oneLine(text))}`;
}

export function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const cells = rows.map((row) => row.map((text) => literal(oneLine(text))));
  const lines = [headings, headings.map(() => ":--"), ...cells];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}
