import { bullets } from "../../core/markdown";
import { oneLine, printable } from "../../core/text";
import { literal } from "../state/text";

/** Both arguments are Markdown already. With no content there is no heading either. */
export function part(heading: string, content: string): string {
  return content === "" ? "" : `### ${heading}\n\n${content}`;
}

export function nextStep(text: string): string {
  return `> **Next:** ${literal(oneLine(text))}`;
}

export function list(items: readonly string[] = []): string {
  return bullets(items.map((text) => literal(oneLine(text))));
}

export function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const cells = rows.map((row) => row.map((text) => literal(oneLine(text))));
  const lines = [headings, headings.map(() => ":--"), ...cells];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}

/** Also escapes newlines, which could end the HTML block, and "$", which the preview reads as maths. */
export function escaped(text: string): string {
  return printable(text.trim()).replaceAll(/[\n"$&'<>\\`]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** `content` is HTML already. With none there is no element. */
export function element(name: string, className: string, ...content: string[]): string {
  const inner = content.join("");
  return inner === "" ? "" : `<${name}${className && ` class="${className}"`}>${inner}</${name}>`;
}

export function folded(summary: string, html: string): string {
  return `<details><summary>${summary}</summary>${html}</details>`;
}

/** Markdown inside an element that media/task-page.css can style. */
export function boxed(className: string, markdown: string): string {
  return markdown === "" ? "" : `<div class="${className}">\n\n${markdown}\n\n</div>`;
}
