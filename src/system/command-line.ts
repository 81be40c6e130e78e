import { quote } from "shell-quote";

/** A program and its paths as one line for this system's shell. No Windows path holds a double quote. */
export function commandLine(...words: string[]): string {
  return process.platform === "win32" ? words.map((word) => `"${word}"`).join(" ") : quote(words);
}
