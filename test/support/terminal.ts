// Runs the built CLI on a pseudo-terminal, through util-linux's `script`, and answers its questions.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { quote } from "shell-quote";
import { cliFile } from "./machine";
import type { Shop } from "./shop";

/** Gives all that was shown. Each answer is typed once its question has appeared. */
export async function inTerminal(shop: Shop, args: string[], answers: string[]): Promise<string> {
  const command = quote([process.execPath, cliFile, ...args]);
  const options = { cwd: shop.repo.path, env: shop.machine.env };
  const child = spawn("script", ["--quiet", "--command", command, "/dev/null"], options);
  let [shown, answered] = ["", 0];
  child.stdout.on("data", (chunk) => {
    shown += chunk;
    if (shown.split("[y/N]").length - 1 > answered) child.stdin.write(`${answers[answered++]}\n`);
  });
  await once(child, "close");
  return shown;
}
