import assert from "node:assert/strict";
import { join } from "node:path";
import { build } from "esbuild";
import { checkout, type TestMachine } from "../../support/machine";

/** The suite as a file that an extension host can load, and a demo project to run it on. */
export async function prepareHostSuite(machine: TestMachine) {
  // Inside the checkout, from where mocha can be found.
  const suite = join(checkout, "test-output", "host-suite.js");
  await build({
    entryPoints: [join(__dirname, "suite.main.ts")],
    outfile: suite,
    bundle: true,
    platform: "node",
    packages: "external",
  });
  const { code, stdout, stderr } = await machine.cli(machine.root, ["demo", "--prepare"]);
  assert.equal(code, 0, stderr);
  return { suite, folder: stdout.trim() };
}
