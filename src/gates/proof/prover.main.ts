// The prover's process. Its last line is its report.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PROVER_FOLDER } from "../../core/verdicts/proof";
import { prove } from "./prover";

const orders = JSON.parse(readFileSync(join(PROVER_FOLDER, "orders.json"), "utf8"));
rmSync(PROVER_FOLDER, { recursive: true });
const print = (line: string): void => void process.stdout.write(`${line}\n`);
void prove(orders, print).then((report) => {
  // The shell's code for "cannot be executed", so that this is neither remembered nor called flaky.
  if ("obstacle" in report) process.exitCode = 126;
  print(JSON.stringify(report));
});
