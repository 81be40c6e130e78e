import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { plans, replies } from "../support/planning";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { shops } from "../support/shop";

const OPUS_REPLY_USD = 0.006;
const answers = ({ result }: { result?: object }) => ({
  tool: "StructuredOutput",
  input: result.output,
});

describe("a conversation with the real Claude Code", function () {
  this.timeout(120_000);
  const open = shops();

  it("resumes the session, pays for each turn once, and outlives Claude Code's record of it", async () => {
    const shop = await open({ files: { "a.txt": "Prices are in cents.\n" } });
    const model = await startScriptedModel([
      { tool: "Read", input: { file_path: "a.txt" } },
      answers(replies("I have read it.", "Who searches?")),
      answers(replies("Thanks.")),
      answers(replies("Noted.")),
      answers(plans("Search", [{ title: "Index names" }])),
    ]);
    try {
      shop.machine.env.KEY = "made-up-channel-key";
      const channel = { runner: "claude", path: claudeBinary, baseUrl: model.url, keyEnv: "KEY" };
      shop.settings({ channels: { channel }, models: undefined });
      const id = shop.add("Some kind of search", undefined, { workflow: "conversation" });
      await shop.settle();
      shop.do("say", { id, text: "Shoppers." });
      await shop.settle();

      const [first, , resumed] = model.requests;
      assert.match(first.body.model, /opus/);
      assert.doesNotMatch(first.body.tools.map(({ name }) => name).join(), /Edit|Write|Bash/);
      assert.match(resumed.raw, /Prices are in cents[^]*Since your last result[^]*Shoppers/);
      assert.doesNotMatch(resumed.raw, /The exchange so far/);

      rmSync(join(shop.machine.env.HOME, ".claude", "projects"), { recursive: true });
      shop.do("say", { id, text: "And staff." });
      await shop.settle();
      assert.match(model.requests[3].raw, /I have read it[^]*Shoppers[^]*Thanks[^]*And staff/);
      assert.doesNotMatch(model.requests[3].raw, /Prices are in cents/);

      shop.do("choose", { id, choice: "specify" });
      await shop.settle();
      const { body, raw } = model.requests[4];
      assert.match(JSON.stringify(body.system), /You write the plan/);
      assert.match(raw, /And staff[^]*Noted/);
      assert.deepEqual(
        shop.task(id).sessions.map(({ costUsd }) => Math.round(costUsd / OPUS_REPLY_USD)),
        [2, 1, 1, 1],
      );
      assert.match(shop.task(id).proceedings.plan, /1\. \[ \] Index names/);
    } finally {
      await model.close();
    }
  });
});
