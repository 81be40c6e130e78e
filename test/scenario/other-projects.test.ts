import assert from "node:assert/strict";
import { existsSync, lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { projectAt } from "../../src/engine/api/commands/projects";
import { operate } from "../../src/engine/api/commands/table";
import { showTask } from "../../src/engine/api/views/tasks";
import { held, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

async function addProject(shop: Shop, folder: string) {
  const repo = shop.machine.repo(folder, { "routes.txt": "GET /old\n", "gone.txt": "soon\n" });
  repo.configure({ retrospectives: "off", checks: { test: "true" } });
  const { id } = await projectAt(shop.context, repo.path);
  const add = (title: string, build, more = {}) => {
    shop.agents.scripts.set(title, { build });
    return operate(shop.context, id, "add", { title, ...more }).taskId;
  };
  return { repo, id, add };
}

const copyIn = (prompt: string) => /^- api: (.*)$/m.exec(prompt)[1];

describe("more than one repository", () => {
  const open = shops();

  it("has a task wait for another project's, and read what landed there", async () => {
    const shop = await open();
    const api = await addProject(shop, "api");
    symlinkSync("/etc/passwd", join(api.repo.path, "link"));
    api.repo.git("add", "link");
    api.repo.commit("Add a filter", { ".gitattributes": "*.txt filter=upper\n" });
    api.repo.git("config", "filter.upper.smudge", "sed s/soon/SOON/");
    api.repo.git("config", "filter.upper.clean", "sed s/SOON/soon/");
    api.repo.write({ ".env": "KEY=private\n" });
    const change = held(writes({ "routes.txt": "GET /new\n" }));
    const first = api.add("Change the API", change);
    const follow = (turn) =>
      writes({ "client.txt": readFileSync(join(copyIn(turn.prompt), "routes.txt")) })(turn);
    shop.agents.scripts.set("Follow it", { build: follow });
    const added = await shop.cli("add", "Follow it", "--after", String(first), "--read", "API");
    assert.match(added.stdout, /Queued #2 after #1 in api: Follow it/);

    await shop.start();
    await change.reached;
    assert.deepEqual(
      [shop.task(2).reason, shop.task(2).reads],
      ["It runs after #1 in api.", ["api"]],
    );
    change.release();
    await shop.settle();
    assert.equal(shop.repo.read("client.txt"), "GET /new\n");
    const copy = copyIn(shop.turns(2, "reviewer")[0].prompt);
    assert.equal(readFileSync(join(copy, "gone.txt"), "utf8"), "soon\n");
    assert.deepEqual(
      [existsSync(join(copy, ".env")), lstatSync(join(copy, "link")).isFile()],
      [false, true],
    );

    api.repo.commit("Drop a file", { "gone.txt": null });
    const look = (turn) => {
      assert.equal(existsSync(join(copyIn(turn.prompt), "gone.txt")), false);
      return writes({ "b.txt": "b" })(turn);
    };
    const later = shop.add("Look again", look, { reads: ["../api"] });
    await shop.settle();
    assert.equal(shop.task(later).state, "done");
  });

  it("promise 8: says what a task waits for elsewhere, and refuses a cycle or an unclear name", async () => {
    const shop = await open();
    const api = await addProject(shop, "api");
    const first = api.add("Change the API", undefined);
    const second = shop.add("Follow it", undefined, { after: [first] });
    const inApi = (name, input) => operate(shop.context, api.id, name, input);
    assert.throws(() => inApi("depend", { id: first, after: [second] }), /makes a cycle/);
    assert.throws(() => showTask(shop.context, api.id, second), { next: /It is a task of .*shop/ });
    assert.throws(() => shop.add("Wait", undefined, { after: [99] }), /There is no task #99/);
    assert.throws(() => shop.add("Read", undefined, { reads: ["web"] }), { next: /shop, api/ });
    await addProject(shop, "old/api");
    assert.throws(() => shop.add("Read", undefined, { reads: ["api"] }), /More than one project/);

    inApi("cancel", { id: first });
    await shop.settle();
    assert.match(shop.task(second).reason, /depends on #1, which was cancelled/);
  });
});
