import assert from "node:assert/strict";
import { vetoImpactOf } from "../../src/engine/api/views/veto-impact";
import { gives, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const GUIDE = { "docs/guide.md": "# Guide\n" };
const FAQ = { "docs/faq.md": "# FAQ\n" };

const onTrunk = (shop: Shop) => shop.repo.git("ls-tree", "-r", "--name-only", "main").split("\n");
const listed = (fallout: { id: number; because: string }[]) =>
  fallout.map(({ id, because }) => `#${id} ${because}`);

async function land(shop: Shop, title: string, files: Record<string, string>) {
  const id = shop.add(title, writes(files));
  await shop.settle();
  return id;
}

describe("a veto of a new folder", () => {
  const open = shops();

  it("lists what built on it, takes it off trunk, and asks before a rework adds it again", async () => {
    const shop = await open({ files: { "src/shop.js": "exports.open = true;\n" } });
    const first = await land(shop, "Prices", { "examples/prices.js": "exports.tea = 2;\n" });
    await land(shop, "Notes", { "examples/notes.md": "Tea.\n" });
    await land(shop, "Till", { "src/till.js": 'console.log(require("../examples/prices"));\n' });
    await land(shop, "Sign", { "src/sign.js": "// There may be examples/ one day.\n" });
    const [ballot, ...others] = shop.ballots();
    const builtOn = ["#2 It builds on examples/.", "#3 It builds on examples/."];
    assert.deepEqual([listed(ballot.fallout), others], [builtOn, []]);
    assert.deepEqual(listed(vetoImpactOf(shop.context.store, [first])), builtOn);

    shop.agents.scripts.set("Rework #1: Prices", { build: writes({ "examples/again.md": "2\n" }) });
    shop.do("veto", { ballot: ballot.id, reason: "No examples." });
    await shop.settle();
    assert.deepEqual(
      onTrunk(shop).filter((path) => !path.startsWith("task-")),
      ["src/shop.js", "src/sign.js"],
    );
    const [again] = shop.ballots();
    assert.deepEqual([again.colour, again.tasks[0].title], ["red", "Rework #1: Prices"]);
    assert.match(
      again.question,
      /examples\/ is a new top-level folder\. You vetoed it in ballot 1/,
    );

    shop.do("vote", { ballot: again.id, option: "approve" });
    await shop.settle();
    await land(shop, "More", { "examples/more.md": "3\n" });
    assert.deepEqual([shop.repo.read("examples/more.md"), shop.ballots()], ["3\n", []]);
  });

  it("leaves the operator's own file there, and still asks about the rework", async () => {
    const shop = await open();
    const decisions = [{ question: "Which tone?", choice: "Dry." }];
    shop.add("Guide", writes(GUIDE, gives({ status: "done", summary: "Did it.", decisions })));
    await shop.settle();
    shop.repo.commit("Mine", { "docs/mine.md": "Mine.\n" });
    shop.agents.scripts.set("Rework #1: Guide", { build: writes(GUIDE) });
    shop.do("veto", { ballot: 1, reason: "No docs." });
    await shop.settle();
    const [again] = shop.ballots();
    assert.equal(again.colour, "red");

    shop.do("vote", { ballot: again.id, option: "reject" });
    await shop.settle();
    assert.match(shop.task(3).reason, /You have already refused this/);
    assert.ok(onTrunk(shop).includes("docs/mine.md") && !onTrunk(shop).includes("docs/guide.md"));
  });

  it("reaches tasks that have not landed, whether or not the folder has", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    await land(shop, "Guide", GUIDE);
    await land(shop, "Beside", { "docs/beside.md": "# Beside\n" });
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await land(shop, "FAQ", FAQ);
    assert.deepEqual(shop.states(1, 2, 3), ["done", "waiting", "waiting"]);

    shop.agents.scripts.set("Rework #1: Guide", { build: writes(GUIDE) });
    assert.match(shop.do("veto", { ballot: 1, reason: "No docs." }).said, /#2.*#3 goes back/);
    await shop.settle();
    assert.ok(!onTrunk(shop).some((path) => path.startsWith("docs/")));
    assert.deepEqual(
      shop.ballots().map(({ colour, tasks }) => [colour, tasks.map(({ id }) => id)]),
      [["red", [2, 3, 5]]],
    );
  });
});
