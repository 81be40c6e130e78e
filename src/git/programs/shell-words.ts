// Reads a command of git's config as the shell would.
import { homedir } from "node:os";
import { parse, type ParseEntry } from "shell-quote";

const split = (text: string): string[] => text.split(/[\s"'`|&;<>()=]+/).filter(Boolean);

function tokensOf(command: string, env: Record<string, string>): ParseEntry[] {
  try {
    return parse(command.trim().replaceAll("\n", ";"), env);
  } catch {
    return split(command);
  }
}

/** With variables and `~` expanded. A quoted command, as in `sh -c '…'`, also gives its own words. */
export function wordsOf(command: string, env: Record<string, string>): string[] {
  return tokensOf(command, env)
    .flatMap((token) => {
      if (typeof token === "string") return [token];
      return "pattern" in token ? [token.pattern] : [];
    })
    .flatMap((word) => (split(word).length > 1 ? [word, ...split(word)] : [word]))
    .map((word) => word.replace(/^~(?=\/)/, () => env.HOME ?? homedir()));
}

/** The programs whose failure would not fail the command, as `a` in `a | b` or `a || b`. */
export function uncheckedPrograms(command: string, env: Record<string, string>): string[] {
  const unchecked: string[] = [];
  const chain: string[] = [];
  let words: string[] = [];
  for (const token of tokensOf(command, env)) {
    if (typeof token === "string") {
      const isScript = words.at(-1) === "-c" && words.at(-2)?.endsWith("sh");
      if (isScript) unchecked.push(...uncheckedPrograms(token, env));
      words.push(token);
    } else if ("op" in token && /^(\|\|?|;|&&?)$/.test(token.op)) {
      chain.push(...words.filter((word) => !/^\w+=/.test(word)).slice(0, 1));
      // After `&&` a failure stands, unless a later operator drops it.
      if (token.op !== "&&") unchecked.push(...chain.splice(0));
      words = [];
    }
  }
  return unchecked;
}
