// `millwright boundaries` for a builder, whose PATH may not include the CLI.
import { messageOf, Refusal } from "../core/refusal";
import { boundaries } from "./boundaries";
import { printError } from "./output";

boundaries({ json: process.argv.includes("--json") }).catch((error: unknown) => {
  const next =
    error instanceof Refusal ? error.next : "Go on without it, and say so in notVerified.";
  printError(`${messageOf(error)}\nNext: ${next}`);
  process.exitCode = 1;
});
