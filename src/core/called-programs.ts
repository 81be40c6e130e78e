// Tells from a shell command which programs it needs.
import { parse } from "shell-quote";
import { unlessBroken } from "./refusal";

/** The word after one of these is a program too. */
const LEADS_A_COMMAND = /^(\w+=.*|if|then|else|elif|while|until|do|exec|time|!|\{)$/s;
const BUILT_IN =
  /^(fi|done|for|cd|set|unset|export|exit|trap|read|wait|command|type|umask|ulimit|shift|:|\})$/;

/** After one of these, what a name means cannot be told from the text. */
const HIDES_NAMES = /(^|[\s;&(])(\.|source|eval|case|PATH=\S*)\s|\(\)|<<|\|\|/;

/** A program that is given by its path is passed over, since set-up may make it. */
export function calledPrograms(command: string): string[] {
  const known = command.slice(0, HIDES_NAMES.exec(command)?.index);
  // What comes before `||` may fail.
  const needed = command.startsWith("||", known.length) ? known.replace(/[^;\n]*$/, "") : known;
  const lines = needed.replaceAll("\\\n", " ").split("\n");
  return lines.flatMap((line) => {
    const tokens = unlessBroken(() => parse(line, (name) => `$${name}`)) ?? [];
    let isFirst = true;
    return tokens.flatMap((token) => {
      if (typeof token !== "string") {
        isFirst = "op" in token && /^(&&?|\||;|\()$/.test(token.op);
        return [];
      }
      if (!isFirst || LEADS_A_COMMAND.test(token)) return [];
      isFirst = false;
      return BUILT_IN.test(token) || !/^[\w.+-]+$/.test(token) ? [] : token;
    });
  });
}
