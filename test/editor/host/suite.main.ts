// Runs inside the extension host, on the demo project. The editor calls `run`.
import { renameSync, writeFileSync } from "node:fs";
import { Mocha } from "mocha";
import { defineTests } from "./tests";

export type HostReport = { passed: string[]; failed: string[] };

export async function run() {
  const mocha = new Mocha({ timeout: 60_000 });
  mocha.suite.emit("pre-require", globalThis, "host", mocha);
  defineTests();

  const report: HostReport = { passed: [], failed: [] };
  await new Promise((resolve) => {
    mocha
      .run(resolve)
      .on("pass", ({ title }) => report.passed.push(title))
      .on("fail", ({ title }, error) => report.failed.push(`${title}: ${error.stack}`));
  });

  // A browser has no exit code to carry the result.
  const file = process.env.MILLWRIGHT_HOST_REPORT;
  if (file) {
    writeFileSync(`${file}.draft`, JSON.stringify(report));
    renameSync(`${file}.draft`, file);
  }
  if (report.failed.length > 0) throw new Error(report.failed.join("\n"));
}
