import { oneLine } from "./text";

/** Joins the parts that are not empty. */
export function sections(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function section(heading: string, text: string): string {
  return text.trim() === "" ? "" : `## ${heading}\n\n${text.trim()}`;
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** Quotes outside text in Markdown, inside a fence that the text cannot close. */
export function fenced(text: string, language = ""): string {
  const runs = text.match(/`{3,}/g) ?? [];
  const fence = "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** A section of outside text. It is empty if the text is. */
export function quotedSection(heading: string, text: string): string {
  return section(heading, text && fenced(text));
}

/** One line of outside text, which can make no link, image or tag in Markdown. */
export function inertMarkdown(text: string): string {
  return oneLine(text).replaceAll(/[\\`*[\]<>|]|^[#+-]/g, "\\$&");
}
