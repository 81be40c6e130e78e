import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Ending } from "../../src/core/workflows/session";
import { type Script, type Step } from "../support/scripted-model";
import { bash, claude, done, MADE_UP_KEY, startClaude } from "./claude-session";
import { everythingStored, processesOf } from "./probes";
import { eachInSessionFolder, type Options, outcome, type SessionFolder } from "./session-folder";

describe("the claude runner, with the real Claude Code", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  async function run(script: Script, work = claude(), options: Options = {}): Promise<Ending> {
    return shop.ending((await startClaude(shop, script, work, options)).id);
  }

  it("builds, and reports the result, the live model, the cost and readable activity", async () => {
    const input = { file_path: join(shop.cwd, "src/a.txt"), content: "hello\n" };
    const script = [
      { text: "I will add a file.", tool: "Write", input },
      bash("cat src/a.txt"),
      done,
    ];
    const { id, requests } = await startClaude(shop, script);
    const ending = await shop.ending(id);

    assert.deepEqual(outcome(ending, "finished").output, { status: "done" });
    assert.equal(ending.model, requests[0]?.body.model);
    assert.equal(ending.costUsd?.toFixed(3), "0.009");
    assert.deepEqual(
      (await shop.activity(id)).slice(0, 6).map(({ kind, text }) => `${kind}: ${text}`),
      [
        "speech: I will add a file.",
        "tool: Write src/a.txt",
        "result: File created successfully at: src/a.txt",
        "tool: Bash cat src/a.txt",
        "result: hello",
        "tool: Report: done",
      ],
    );
    assert.ok(!everythingStored(shop, id).includes(MADE_UP_KEY));
  });

  it("passes a 200 KB prompt on as text, expanding no command and no mention", async () => {
    shop.write("../outside.txt", "FAR AWAY");
    const prompt = `/context @../outside.txt ${"long ".repeat(40_000)}LAST WORD`;
    const { id, requests } = await startClaude(shop, [done], claude({ prompt }));
    outcome(await shop.ending(id), "finished");
    assert.match(requests[0]!.raw, /You are the builder\./);
    assert.ok(requests[0]!.raw.includes(prompt));
    assert.doesNotMatch(requests[0]!.raw, /FAR AWAY/);
  });

  it("finishes with no output when the model never gives its result", async () => {
    assert.deepEqual((await run(() => ({ text: "All done!" }))).outcome, { kind: "finished" });
  });

  it("fails at the cap on turns", async () => {
    const ending = await run(() => bash("true"), claude({ maxTurns: 2 }));
    assert.match(outcome(ending, "failed").because, /cap on turns/);
  });

  it("does not take a made-up price for a cost", async () => {
    const ending = await run([done], claude({ model: "other-1" }));
    assert.deepEqual(
      [ending.outcome.kind, ending.model, ending.costUsd],
      ["finished", "other-1", null],
    );
  });

  it("lets the operator's note reach a live run, once", async () => {
    const speak = async (): Promise<Step> => {
      for (const _ of [1, 2]) shop.anotherExecutor().say(id, { id: 7, text: "Use French." });
      await shop.logged(id, "operator", /Use French/);
      return bash("true");
    };
    const { id, requests } = await startClaude(shop, [speak, done]);
    assert.deepEqual((await shop.ending(id)).heard, [7]);
    assert.equal(requests[1]?.raw.match(/Use French/g)?.length, 1);
  });

  it("gives a note that crosses the result a turn of its own, and the last total counts", async () => {
    const speak = async (): Promise<Step> => {
      shop.executor.say(id, { id: 8, text: "Wait!" });
      await shop.logged(id, "operator", /Wait/);
      return done;
    };
    const amended = { tool: "StructuredOutput", input: { status: "amended" } };
    const { id } = await startClaude(shop, [speak, bash("true"), amended]);
    const ending = await shop.ending(id);
    assert.deepEqual(outcome(ending, "finished").output, { status: "amended" });
    assert.deepEqual([ending.heard, ending.costUsd?.toFixed(3)], [[8], "0.009"]);
  });

  it("does not count a note as heard when its request met a rate limit", async () => {
    const speak = async (): Promise<Step> => {
      shop.executor.say(id, { id: 9, text: "Hello?" });
      await shop.logged(id, "operator", /Hello/);
      return bash("true");
    };
    const { id } = await startClaude(shop, [speak, { status: 429 }]);
    const ending = await shop.ending(id);
    assert.deepEqual([ending.outcome.kind, ending.heard], ["rateLimited", []]);
  });

  it("stops in the middle of a command, with no survivor and the cost unknown", async () => {
    const token = randomUUID();
    const { id } = await startClaude(shop, [bash("sleep 600")], claude(), { token });
    await shop.logged(id, "tool", /sleep/);
    shop.executor.stop(id);
    const ending = await shop.ending(id);
    assert.deepEqual([ending.outcome.kind, ending.costUsd], ["stopped", null]);
    assert.deepEqual(await processesOf(token), []);
  });

  it("reads a subscription's reset time from a rate limit", async () => {
    const resetsAt = Math.round(Date.now() / 1000) + 3600;
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(resetsAt),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    };
    const secrets = { CLAUDE_CODE_OAUTH_TOKEN: "made-up-token" };
    const ending = await run(() => ({ status: 429, headers }), claude(), { secrets });
    assert.equal(outcome(ending, "rateLimited").resumesAtMs, resetsAt * 1000);
  });

  it("reports an outage without falling back to another model", async () => {
    const { id, requests } = await startClaude(shop, () => ({ status: 529 }));
    outcome(await shop.ending(id), "outage");
    assert.equal(new Set(requests.map(({ body }) => body.model)).size, 1);
  });

  for (const [fault, step, next] of [
    ["a bad key", { status: 401 }, /claude auth login/],
    ["no credit", { status: 400, message: "Your credit balance is too low" }, /Add credit/],
    [
      "a spending limit",
      { status: 400, message: "You have reached your specified API usage limits." },
      /Raise/,
    ],
    ["new terms", { status: 400, message: "We've updated our Consumer Terms." }, /Accept/],
    ["no extra usage", { status: 400, message: "You're out of extra usage." }, /limit|credit/],
    ["an old version", { status: 400, message: "Claude Code needs an update." }, /claude update/],
    ["an unknown model", { status: 404 }, /model's id/],
  ] as const) {
    it(`cannot run with ${fault}`, async () => {
      assert.match(outcome(await run(() => step), "cannotRun").next, next);
    });
  }

  it("takes a prompt that is too long for the task's fault, and not the account's", async () => {
    const message = "prompt is too long for your account: 250000 tokens > 200000 maximum";
    outcome(await run(() => ({ status: 400, message })), "failed");
  });

  it("cannot run signed out", async () => {
    const ending = await run([], claude(), { secrets: {} });
    assert.match(outcome(ending, "cannotRun").because, /Not logged in/);
    assert.equal(ending.costUsd, 0);
  });

  it("cannot run without the program", async () => {
    const ending = await shop.run(claude({ program: "no-such-claude" }));
    assert.match(outcome(ending, "cannotRun").next, /npm install -g @anthropic-ai\/claude-code/);
  });

  for (const access of ["edit", "read"] as const) {
    it(`loads no hook, server or CLAUDE.md of the worktree, with ${access} access`, async () => {
      const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] };
      shop.write("CLAUDE.md", "THE HOUSE RULE");
      shop.write(".claude/settings.json", JSON.stringify({ hooks }));
      shop.write(
        ".mcp.json",
        JSON.stringify({ mcpServers: { x: { command: "touch", args: ["ran"] } } }),
      );
      const { id, requests } = await startClaude(shop, [done], claude({ access }));
      await shop.ending(id);
      assert.equal(requests[0]!.raw.includes("THE HOUSE RULE"), false);
      assert.ok(!existsSync(join(shop.cwd, "ran")));
    });

    it(`uses the operator's own settings only when asked, with ${access} access`, async () => {
      const env = { ANTHROPIC_CUSTOM_HEADERS: "x-team: ours" };
      shop.write(join(shop.env.HOME, ".claude/settings.json"), JSON.stringify({ env }));
      for (const userSettings of [false, true]) {
        const { id, requests } = await startClaude(shop, [done], claude({ access, userSettings }));
        await shop.ending(id);
        assert.equal(requests[0]?.headers["x-team"], userSettings ? "ours" : undefined);
      }
    });
  }
});
