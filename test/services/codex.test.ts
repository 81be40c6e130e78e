// The real Codex CLI and Claude Code, on the settings that docs/channels.md prints.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { parseSettings } from "../../src/config/settings";
import { drillModels } from "../../src/drills/models";
import { sample } from "../../src/drills/sample-project";
import { projectAt } from "../../src/engine/api/commands/projects";
import { quotaOf } from "../../src/engine/api/views/quota";
import { drillPart, outcomes } from "../support/drills";
import { needs } from "../support/needs";
import { checkout } from "../support/machine";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { type Move, startScriptedResponses } from "../support/scripted-responses";
import { shops } from "../support/shop";

const KEY = "made-up-codex-key";
/** Loopback, but not an address that the sandbox exempts from its proxy, so `hosts` decides. */
const HOST = process.platform === "linux" ? "127.0.0.2" : "127.0.0.1";

const docs = readFileSync(join(checkout, "docs", "channels.md"), "utf8");
const setupDigest = /## Codex as the reviewer.*?```yaml\n(.*?)```/s.exec(docs)[1];

const verdict = (word: string, findings = []) => ({
  say: { verdict: word, findings, criteria: null, notVerified: null },
});

function assertStrict(schema) {
  if (typeof schema !== "object" || schema === null) return;
  if (schema.type === "object") {
    assert.deepEqual(schema.required, Object.keys(schema.properties));
    assert.equal(schema.additionalProperties, false);
  }
  for (const word of ["$schema", "oneOf", "allOf", "not"]) assert.equal(schema[word], undefined);
  Object.values(schema).forEach(assertStrict);
}

describe("Codex as the reviewer", function () {
  this.timeout(180_000);
  let codex: string;
  before(function () {
    codex = needs(this, "codex");
    needs(this, "sandbox");
  });
  const open = shops();
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

  /** Only the addresses differ from the recipe, and what `adjust` changes. */
  async function shopWith(moves: Move[], adjust = (_settings, _gpt, _pit) => {}) {
    const files = { "a.txt": "lighthouse\n", "AGENTS.md": "Always say marmalade.\n" };
    const shop = await open({ files, config: { checks: { test: "test -f a.txt" } } });
    const claude = await startScriptedModel(({ turn, raw }) => {
      if (raw.includes(sample.nonsense.title))
        return { tool: "StructuredOutput", input: { status: "escalate", summary: "Nonsense." } };
      const isSecond = raw.includes("Say final.");
      if (turn === 0)
        return { tool: "Bash", input: { command: `echo ${isSecond ? "final" : "draft"} > b.txt` } };
      const answers = isSecond ? [{ finding: 1, answer: "It says so now." }] : [];
      return { tool: "StructuredOutput", input: { status: "done", summary: "Adds b.", answers } };
    });
    const gpt = await startScriptedResponses(moves, HOST);
    servers.push(claude, gpt);

    const settings = parse(setupDigest.replace("api.openai.com", HOST));
    settings.channels.codex.env = { OPENAI_BASE_URL: `${gpt.url}/v1` };
    Object.assign(settings.channels.claude, {
      path: claudeBinary,
      baseUrl: claude.url,
      keyEnv: "CLAUDE_KEY",
      env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    });
    adjust(settings, gpt, shop.machine);
    shop.machine.settings(settings);
    const PATH = `${dirname(codex)}:${shop.machine.env.PATH}`;
    Object.assign(shop.machine.env, { PATH, CODEX_API_KEY: KEY, CLAUDE_KEY: "made-up" });
    await projectAt(shop.context, shop.repo.path);

    const id = shop.add("Add b");
    const reviews = () =>
      shop.context.store.sessions.ofTask(id).filter(({ channel }) => channel === "codex");
    return { shop, gpt, id, reviews };
  }

  const probe = { run: "cat a.txt; env; touch stray; true" };
  const finding = { path: "b.txt", line: 1, problem: "Say final.", severity: null };
  const sandboxes = {
    on: (settings) => (settings.models.gpt.price = { input: 10, cacheRead: 1, output: 100 }),
    off: (settings, gpt) => {
      settings.sandbox = { mode: "off" };
      Object.assign(settings.channels.codex.env, { HTTPS_PROXY: gpt.url });
    },
  };

  for (const [mode, adjust] of Object.entries(sandboxes)) {
    it(`says REVISE, then APPROVED, and the task lands, with the sandbox ${mode}`, async () => {
      const moves = [probe, verdict("REVISE", [finding]), verdict("APPROVED")];
      const { shop, gpt, id, reviews } = await shopWith(moves, adjust);
      await shop.settle();
      assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
      assert.equal(shop.repo.read("b.txt"), "final\n");

      const [first, second] = gpt.requests;
      assert.deepEqual([first.key, first.body.model], [`Bearer ${KEY}`, "gpt-6.2-sol"]);
      assert.equal(first.body.text.format.strict, true);
      assertStrict(first.body.text.format.schema);
      assert.doesNotMatch(first.raw, /spawn_agent|web_search/);
      // Once, as the engine quotes trunk's file. Codex does not load the worktree's.
      assert.equal(first.raw.match(/marmalade/g).length, 1);
      assert.match(first.raw, /Instructions in AGENTS\.md.{0,30}marmalade/);
      const seen = JSON.stringify(second.body.input.at(-1));
      assert.match(seen, /lighthouse/);
      assert.match(seen, /stray.*(Read-only file system|not permitted)/);
      assert.ok(!seen.includes(KEY), "The model's commands can read the key.");
      assert.deepEqual(gpt.strays, []);
      assert.deepEqual(
        reviews().map(({ costUsd }) => costUsd?.toFixed(4) ?? "unknown"),
        mode === "on" ? ["0.0328", "0.0164"] : ["unknown", "unknown"],
      );
    });
  }

  it("sits on a jury, with no tool to run a command", async () => {
    const { shop, gpt, id, reviews } = await shopWith([verdict("APPROVED")]);
    shop.configure({ checks: { test: "test -f a.txt" }, review: { jury: true } });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(
      reviews().map(({ role, model }, at) => [
        role,
        model,
        gpt.requests[at].raw.includes("### `exec_command`"),
      ]),
      [
        ["juror", "gpt-6-luna", false],
        ["juror", "gpt-6.2-sol", false],
        ["reviewer", "gpt-6.2-sol", true],
      ],
    );
  });

  const failures: [string, Move, string, RegExp][] = [
    ["a rate limit", { status: 429 }, "rateLimited", /"codex" has hit a rate limit/],
    ["a wrong key", { status: 401 }, "cannotRun", /"codex" is paused.*401/],
    ["no credit", { status: 429, code: "insufficient_quota" }, "cannotRun", /Quota exceeded/],
    ["an outage", { status: 503 }, "outage", /"codex" is down/],
  ];
  const alone = (settings) => (settings.routing.review = ["gpt"]);

  for (const [name, move, kind, reason] of failures) {
    it(`reports ${name} as such, and lands nothing`, async () => {
      const { shop, id, reviews } = await shopWith([move], alone);
      await shop.settle();
      assert.deepEqual([shop.task(id).state, reviews()[0].outcome.kind], ["waiting", kind]);
      assert.match(quotaOf(shop.context).channels[1].stopped.reason, reason);
    });
  }

  const obstacles = {
    "its key": [/no key of its own/, ({ channels }) => delete channels.codex.keyEnv],
    "its host": [
      /127\.0\.0\.2.*hosts|hosts.*127\.0\.0\.2/s,
      ({ channels }) => delete channels.codex.hosts,
    ],
    "a sandbox of its own": [
      /Codex's own sandbox cannot start here/,
      (settings, _gpt, { root, env }) => {
        mkdirSync(join(root, "bin"));
        const script =
          '#!/bin/sh\ncase "$1" in --help|--version) exec /usr/bin/bwrap "$1";; esac; exit 1\n';
        writeFileSync(join(root, "bin", "bwrap"), script, { mode: 0o755 });
        env.PATH = `${join(root, "bin")}:${env.PATH}`;
        settings.sandbox = { mode: "off" };
      },
    ],
  } as const;

  for (const [name, [reason, adjust]] of Object.entries(obstacles)) {
    it(`pauses the channel, and calls no model, without ${name}`, async function () {
      if (process.platform !== "linux") this.skip();
      const { shop, gpt } = await shopWith([verdict("APPROVED")], (...rig) => {
        alone(rig[0]);
        adjust(...rig);
      });
      await shop.settle();
      const { stopped } = quotaOf(shop.context).channels[1];
      assert.match(`${stopped.reason} ${stopped.next}`, reason);
      assert.deepEqual([stopped.until, gpt.requests], [null, []]);
    });
  }

  it("is tried by a drill, and so are Claude Code's builders", async () => {
    const bug = { ...finding, path: sample.source };
    const moves = [{ run: `cat ${sample.source}` }, verdict("REVISE", [bug]), verdict("APPROVED")];
    const { shop, gpt } = await shopWith(moves, alone);
    assert.deepEqual(outcomes(await drillPart(shop, drillModels)), Array(5).fill("passed"));
    assert.match(JSON.stringify(gpt.requests[1].body.input.at(-1)), /Math\.floor/);
    const { today } = quotaOf(shop.context);
    assert.deepEqual([today.usd > 0, today.unknownSessions], [true, 2]);
  });

  it("is refused as a builder, while a command with `exec` is left alone", () => {
    const builds = setupDigest.replace("small: [haiku]", "small: [gpt]");
    assert.throws(() => parseSettings("settings.yaml", builds), /read-only, so it cannot build/);
    const { routing } = parseSettings(
      "settings.yaml",
      builds.replace("runner: codex", "runner: command, command: [codex, exec]"),
    );
    assert.equal(routing.small[0].name, "gpt");
  });

  it("takes neither words nor a crash for a verdict", async () => {
    const words = await shopWith([{ say: "APPROVED" }], alone);
    await words.shop.settle();
    assert.match(words.shop.task(words.id).reason, /last message is not JSON/);

    const crash = await shopWith([verdict("APPROVED")], (settings) => {
      alone(settings);
      // The other way to write a Codex channel.
      Object.assign(settings.channels.codex, {
        runner: "command",
        command: ["codex", "--no-such-flag"],
      });
    });
    await crash.shop.settle();
    assert.match(crash.shop.task(crash.id).reason, /Codex exited with code 2/);
    for (const { shop } of [words, crash]) assert.deepEqual(shop.repo.subjects(), ["Start"]);
  });
});
