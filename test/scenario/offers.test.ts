import assert from "node:assert/strict";
import { permissionOffers } from "../../src/engine/api/views/offers";
import type { Files } from "../support/machine";
import { writes } from "../support/scripted-agents";
import { shops } from "../support/shop";
import { inTerminal } from "../support/terminal";

const open = shops();

const manifest = (dependencies: object) => JSON.stringify({ name: "shop", dependencies });
const ZOD = "Validate the input (add zod as a dependency)";

async function offersIn(files: Files) {
  const shop = await open({ files });
  return async (title: string, allow?: string[]) => {
    const offers = await permissionOffers(shop.context, shop.projectId, { title, allow });
    return offers.flatMap(({ change }) => change.allow);
  };
}

describe("a permission that the operator's words call for", () => {
  it("is offered in a terminal, and then nothing is asked again", async function () {
    if (process.platform !== "linux") this.skip();
    const shop = await open({
      files: { "package.json": manifest({}) },
      config: { install: "true" },
    });
    shop.agents.scripts.set(ZOD, { build: writes({ "package.json": manifest({ zod: "^4" }) }) });
    assert.match(await inTerminal(shop, ["add", ZOD], ["y"]), /Allow dependency:zod\? \[y\/N\]/);
    await shop.settle();
    assert.deepEqual([shop.task(1).state, shop.ballots()], ["done", []]);
  });

  it("is only named without a terminal, and never comes from an imported plan", async () => {
    const shop = await open();
    assert.match((await shop.cli("add", ZOD)).stderr, /amend 1 --allow dependency:zod\n/);
    const amended = await shop.cli("amend", "1", "--criterion", "Use the ky library");
    assert.match(amended.stderr, /amend 1 --allow dependency:ky\n/);
    const imported = await shop.machine.cli(shop.repo.path, ["import", "-"], `- [ ] ${ZOD}\n`);
    assert.doesNotMatch(imported.stdout + imported.stderr, /dependency:zod/);
    assert.deepEqual([shop.task(1).allow, shop.task(2).allow], [[], []]);
  });

  it("is for a dependency that is new, as its ecosystem spells it", async () => {
    const node = await offersIn({ "package.json": manifest({ ky: "1" }), "src/billing/a.js": "" });
    assert.deepEqual(await node("Add ky and Zod as dependencies"), ["dependency:zod"]);
    assert.deepEqual(await node(ZOD, ["dependency:z*"]), []);
    assert.deepEqual(await node("Use the billing package"), []);
    const python = await offersIn({ "requirements.txt": "rich\n" });
    assert.deepEqual(await python("uv add Typing_Extensions"), ["dependency:typing-extensions"]);
    const go = await offersIn({ "go.mod": "module example.com/shop\n" });
    assert.deepEqual(await go("Add cobra as a dependency"), ["dependency:**/cobra"]);
    assert.deepEqual(await go("go get example.com/chi/v5"), ["dependency:example.com/chi"]);
  });

  it("is for the file that holds the test", async () => {
    const offers = await offersIn({
      "src/old.js": "// rounds down\n",
      "test/old.test.js": 'it("rounds down", () => {});\n',
      "test/legacy/a.test.js": "",
    });
    assert.deepEqual(await offers("Delete src/old.js and Old.test.js"), ["tests:test/old.test.js"]);
    assert.deepEqual(await offers("Drop the test 'rounds down'"), ["tests:test/old.test.js"]);
    assert.deepEqual(await offers("Remove test/legacy/"), ["tests:test/legacy"]);
    assert.deepEqual(await offers("Delete test/absent.test.js"), []);
  });
});
