/** Drops control characters but newline and tab, so that text cannot steer a terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "");
}

export function oneLine(text: string): string {
  return printable(text.replaceAll(/\s+/g, " ")).trim();
}

/** A cut between the two halves of an emoji would leave text that is not Unicode. */
function startOf(text: string, length: number): string {
  return text.slice(0, length).replace(/\p{Cs}$/u, "");
}

function endOf(text: string, length: number): string {
  return text.slice(-length).replace(/^\p{Cs}/u, "");
}

export function clip(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${startOf(text, maxLength - 1)}…`;
}

export function clipStart(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `…${endOf(text, maxLength - 1)}`;
}

/** A word that is longer than `width` gets a line of its own. Chinese and Japanese break anywhere. */
export function wrappedLines(text: string, width: number): string[] {
  const atBreak = String.raw`(?=\s|$|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])`;
  const line = new RegExp(`\\S.{0,${width - 1}}${atBreak}|\\S+?${atBreak}`, "gu");
  return oneLine(text).match(line) ?? [];
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "whatBreaks" as "What breaks". */
export function fieldLabel(name: string): string {
  const words = name.replaceAll(/(?<=[a-z])(?=[A-Z])|[-_]/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Names the first few and counts the rest. */
export function listed(names: readonly string[], max = 5): string {
  const shown = names.slice(0, max).join(", ");
  return names.length > max ? `${shown} and ${names.length - max} more` : shown;
}

/** The source of a regular expression that matches just this text. */
export function literalPattern(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Its first few words, fit to name a file or a stream. Empty if it has none. */
export function slug(text: string, maxWords: number): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return startOf(words.slice(0, maxWords).join("-"), 60);
}

/** Takes the user and password out of each web address. Either may be a token. */
export function withoutLogins(text: string): string {
  return text.replaceAll(/(https?:\/\/)[^/\s"']*@/gi, "$1");
}

/** As one word of a command that the operator is told to run. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
