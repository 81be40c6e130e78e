import { createContext, runInContext } from "node:vm";

let context: { work?: () => unknown } | undefined;

/**
 * The result of `work`, or undefined if it was cut off. Gates read text that an agent wrote, and
 * only a script's timeout can interrupt a regular expression that is backtracking.
 */
export function withTimeLimit<T extends object>(limitMs: number, work: () => T): T | undefined {
  context ??= createContext({});
  context.work = work;
  try {
    return runInContext("work()", context, { timeout: limitMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    delete context.work;
  }
}
