// HTML inside a Markdown page, for what Markdown cannot draw.
import { printable } from "../../core/text";

/** A blank line would end the block, and the preview finds formulas even inside HTML. */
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
