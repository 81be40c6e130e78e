// `millwright boundaries` for a builder, whose PATH need not hold the command line.
import { messageOf, Refusal } from "../core/refusal";
import { boundaries } from "./boundaries";
import { printError } from "./output";

boundaries({ json: process.argv.includes("--json") }).catch((error: unknown) => {
  const next =
    error instanceof Refusal ? error.next : "Go on without it, and say so in notVerified.";
  printError(`${messageOf(error)}\nNext: ${next}`);
  process.exitCode = 1;
});
