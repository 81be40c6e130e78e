// The forms of assertion that the languages share.
import type { Code } from "../code";
import type { Claim } from "./language";

/** By convention, a function with such a name asserts. */
export function isAssertingName(code: Code, at: number): boolean {
  const name = code.text(at);
  if (/^_?(assert|expect)([A-Z_]|$)/.test(name)) return true;
  if (!/^_?(verify|check|require)[A-Z_]/.test(name)) return false;
  // The code under test has such names too, but a test does something with what that returns.
  const start = code.joined({ from: at - 2, to: at }) === "self." ? at - 2 : at;
  return code.startsLine(start) && !/^[(,]$/.test(code.text(start - 1));
}

export function claimOfChain(code: Code, at: number): Claim | undefined {
  const { from, to, names, calls } = code.chain(at);
  if (calls.length === 0) return undefined;
  return { from, to, verbs: names, operands: calls.flatMap((call) => code.items(call)) };
}
