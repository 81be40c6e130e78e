import { slug } from "../text";

const MAX_WORDS = 8;
/** A letter can take four bytes, and a file's name has 255. */
const MAX_LETTERS = 40;

/**
 * A name that is safe in any folder and any shell. `mark` tells apart two files of one name, and avoids names
 * that tools read automatically, such as CLAUDE.md.
 */
export function safeFileName(given: string, mark: string): string {
  const base = given.normalize("NFC").split(/[/\\]/).at(-1) ?? "";
  const [ending = ""] = /(?<=.)(\.tar)?\.[a-z\d]{1,8}$/i.exec(base) ?? [];
  const words = slug(base.slice(0, base.length - ending.length), MAX_WORDS);
  const stem = (words.match(/\P{Cs}/gu) ?? []).slice(0, MAX_LETTERS).join("");
  return `${stem || "file"}-${mark}${ending.toLowerCase()}`;
}
