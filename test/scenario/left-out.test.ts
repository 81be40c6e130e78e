// The real Claude Code, against a scripted model that leaves out what it can.
import assert from "node:assert/strict";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { bash, isBuilder } from "../support/scripted-work";
import { shops } from "../support/shop";

describe("a field that a runner with the schema leaves out", function () {
  this.timeout(120_000);
  const open = shops();

  it("promise 3, no evidence, no pass: a review's findings must be answered", async () => {
    const result = (input: object) => ({ tool: "StructuredOutput", input });
    const done = { status: "done", summary: "Did it." };
    const steps = {
      builder: [
        bash("echo b > b.txt"),
        result(done),
        result(done),
        result({ ...done, answers: [{ finding: 1, answer: "It is meant." }] }),
      ],
      reviewer: [
        result({ verdict: "REVISE", findings: [{ path: "b.txt", line: 1, problem: "Why b?" }] }),
        result({ verdict: "APPROVED", findings: [] }),
      ],
    };
    let lastReview = "";
    const model = await startScriptedModel((request) => {
      if (!isBuilder(request)) lastReview = request.raw;
      return steps[isBuilder(request) ? "builder" : "reviewer"].shift();
    });
    try {
      const channels = {
        plan: { runner: "claude", path: claudeBinary, baseUrl: model.url, keyEnv: "KEY" },
      };
      const shop = await open({ settings: { channels, models: undefined } });
      shop.machine.env.KEY = "made-up-channel-key";
      const id = shop.add("B");
      await shop.settle();
      assert.equal(shop.task(id).state, "done");
      assert.match(lastReview, /The builder's answer: It is meant/);
      assert.match(
        shop.task(id).notVerified.join("\n"),
        /did not say whether it made any decisions/,
      );
    } finally {
      await model.close();
    }
  });
});
