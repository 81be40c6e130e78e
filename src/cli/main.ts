import { CommanderError } from "commander";
import * as z from "zod";
import { messageOf, Refusal } from "../core/refusal";
import { favourMemory } from "../system/heap";
import { printError } from "./output";
import { program } from "./program";

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return 0;
    printError('Next: see "millwright --help", or add --help to the command.');
    return 2;
  }
  if (error instanceof Refusal) {
    printError(`${error.because}\nNext: ${error.next}`);
    return error.fault === "input" ? 2 : 1;
  }
  printError(`${messageOf(error)}\nNext: run "millwright doctor".`);
  return 1;
}

// Zod would compile each schema at its first use, and a command uses most of them once.
z.config({ jitless: true });

// A reader such as `head` may close the pipe early. The command still does its work.
process.stdout.on("error", () => undefined);

program()
  .hook("preAction", (_cli, command) => {
    if (["run", "background"].includes(command.name())) favourMemory();
  })
  .parseAsync()
  .catch((error: unknown) => (process.exitCode = exitCodeFor(error)));
