import assert from "node:assert/strict";
import { plans, replies } from "../support/planning";
import { held, inTurn, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";
import type { Workbench } from "./workbench";

const IDEA = "Shoppers cannot find things";
const MARKUP = '<img src=x onerror="alert(1)"> [run](command:millwright.pause)';
const TASKS = [
  {
    title: "Index the products",
    phase: "Groundwork",
    description: "Build a word index of product names when the catalogue loads.",
    criteria: ["exists: index.txt"],
    patterns: ["a.txt: one entry a line"],
  },
  { title: "Search the index", phase: "Search", after: [1], allow: ["dependency:fuse.js"] },
  { title: "Show the results", phase: "Search", after: [2], size: "small" },
];

/** Replaces the first line of the open file that holds this text. */
async function rewriteLine(ui: Workbench, text: RegExp, line: string) {
  await ui.editor.locator(".view-line").filter({ hasText: text }).first().click();
  await ui.page.keyboard.press("End");
  await ui.page.keyboard.press("Shift+Home");
  await ui.page.keyboard.insertText(line);
}

describe("from an idea to a plan in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();

  it("talks an idea into a plan, which is edited, approved once, and lands as three tasks", async () => {
    const repo = rig.project("talked");
    const thinks = held(() =>
      replies(
        `The catalogue in a.txt is only ever listed whole, so a shopper must scroll. ${MARKUP}`,
        "Should a search cover descriptions too? I would begin with names.",
        "Must it forgive a typo? I would say not yet.",
      ),
    );
    rig.cast({
      interviewer: inTurn(thinks, () => replies("That is enough to plan.")),
      planner: () => plans("Product search", TASKS),
    });
    rig.script("Index the products", writes({ "index.txt": "one\n" }));
    const ui = await rig.show(repo);
    const page = ui.frontPage;
    const reply = page.getByRole("textbox");
    const button = (name: string) => page.getByRole("button", { name, exact: true });

    const ideas = ui.sideBar.getByRole("button", { name: "Ideas Section" });
    await ui.sees(ui.sideBar, "The queue is empty");
    assert.equal(await ideas.count(), 0);
    await ui.page.keyboard.press("Control+Alt+M");
    await ui.answer("What is on your mind?", IDEA);
    await ideas.waitFor();
    await ui.row(IDEA).click();
    await ui.sees(page.getByRole("status"), "Thinking it over");
    await ui.screenshot("conversation-at-work");
    thinks.release();
    await ui.sees(page.getByRole("listitem"), "Must it forgive a typo?");
    await ui.sees(page.getByRole("region", { name: "Talk" }), MARKUP);
    await ui.sees(ui.row(`#1 ${IDEA}`), "Your turn");
    await ui.closePanel();

    const tooLong = "Names. ".repeat(3000);
    await reply.fill(tooLong);
    await reply.press("Control+Enter");
    await ui.sees(ui.toasts, "is over the limit");
    await button("Send").and(page.locator(":enabled")).waitFor();
    assert.equal(await reply.inputValue(), tooLong);

    await reply.fill("Names only, ");
    await ui.reload();
    await ui.sees(page.getByRole("listitem"), "Must it forgive a typo?");
    assert.equal(await reply.inputValue(), "Names only, ");
    await reply.fill("Names only, and no typos. We call this Project Heron.");
    await ui.photographThemes("conversation");
    await reply.press("Control+Enter");
    await ui.sees(page.getByRole("region", { name: "Talk" }), "That is enough to plan.");
    await ui.sees(page.getByRole("region", { name: "You" }), "Project Heron");
    assert.equal(await reply.inputValue(), "");

    await reply.fill("Keep the plan short.");
    await button("Make a Plan").click();
    await ui.sees(page.getByRole("region", { name: "You" }), "Keep the plan short.");
    await ui.sees(page.getByRole("article", { name: "Search the index" }), /after 1.*fuse\.js/);
    await ui.closePanel();
    await button("Edit Plan").click();
    await rewriteLine(ui, /Search.the.index/, "2. [ ] Search by name");
    await rewriteLine(ui, /size:.medium/, "- size: enormous");
    await ui.page.keyboard.press("Control+Enter");
    await ui.sees(ui.toasts, /Line \d+: size: expected/);
    await ui.screenshot("plan-refused");
    await ui.run("Notifications: Clear All Notifications");

    await ui.row(`#1 ${IDEA}`).click();
    await button("Approve").click();
    await ui.page.getByRole("button", { name: "Back to My Edits" }).click();
    await rewriteLine(ui, /size:.enormous/, "- size: small");
    await ui.page.keyboard.press("Control+Enter");
    await page.getByRole("article", { name: "Search by name" }).waitFor();
    await ui.photographThemes("plan");
    assert.equal(await reply.inputValue(), "");
    await reply.fill("And sorting?");
    await button("Approve").dblclick();
    await ui.sees(ui.page.locator(".monaco-dialog-box"), /not sent yet.*And sorting/s);
    await ui.screenshot("plan-unsent-reply");
    await ui.page.getByRole("button", { name: "Discard It and Go On" }).click();

    await ui.sees(page.getByRole("status"), "queued as one stream");
    await ui.sees(ui.row("Show the results"), "1 round");
    await ui.offers(ui.row(`#1 ${IDEA}`), ["Show Task"]);
    await ideas.waitFor({ state: "detached" });
    await ui.screenshot("plan-landed");
    const [, ...filed] = await rig.tasks(repo);
    assert.deepEqual(
      filed.map(({ title, state, after, size }) => [title, state, after, size]),
      [
        ["Index the products", "done", [], "small"],
        ["Search by name", "done", [2], "medium"],
        ["Show the results", "done", [3], "small"],
      ],
    );
    assert.deepEqual(repo.subjects().slice(0, 3), [
      "Show the results",
      "Search by name",
      "Index the products",
    ]);
    assert.doesNotMatch(rig.prompts("Search by name").join(), /Heron/);
  });
});
