// The real Claude Code and the real SDK, against a scripted model that reports usage windows.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { quotaOf } from "../../src/engine/api/views/quota";
import {
  claudeBinary,
  type ModelRequest,
  type Script,
  startScriptedModel,
} from "../support/scripted-model";
import { writeFiles } from "../support/machine";
import { bash, isBuilder, taskOf, windowHeaders, work } from "../support/scripted-work";
import { type Shop, shops } from "../support/shop";

const HOUR_MS = 3_600_000;
/** What Claude Code charges for one scripted reply. */
const REPLY_USD = { haiku: 0.00015, sonnet: 0.003, opus: 0.006 };

const familyOf = ({ body }: ModelRequest) => /haiku|sonnet|opus/.exec(body.model)?.[0];

describe("quota and cost, with the real Claude Code", function () {
  this.timeout(120_000);
  const open = shops();
  const models = [];
  afterEach(() => Promise.all(models.splice(0).map((model) => model.close())));

  async function serve(script: Script) {
    models.push(await startScriptedModel(script));
    return models.at(-1);
  }

  function useClaude(shop: Shop, url: string, channel: object, settings = {}) {
    shop.machine.env.KEY = "made-up-channel-key";
    const channels = { plan: { runner: "claude", path: claudeBinary, baseUrl: url, ...channel } };
    shop.settings({ channels, models: undefined, ...settings });
  }
  const signedIn = { env: { CLAUDE_CODE_OAUTH_TOKEN: "made-up-sign-in" } };
  const withKey = { keyEnv: "KEY" };
  const ledgerUsd = (shop: Shop, ids: number[]) =>
    ids.reduce((usd, id) => usd + shop.task(id).costUsd, 0);

  it("slows at a filling window, parks before the limit, and finishes after the reset with a true ledger", async () => {
    const shop = await open();
    const window = { used: 0.75, resetsAtMs: Date.now() + HOUR_MS };
    const buildersAtOnce = [];
    const model = await serve((request) => {
      const building = shop.context.store.sessions.open().filter(({ edits }) => edits);
      if (isBuilder(request)) buildersAtOnce.push({ used: window.used, count: building.length });
      if (taskOf(request) === 3 && window.used === 0.75) window.used = 0.86;
      return { ...work(request), headers: windowHeaders(window.used, window.resetsAtMs) };
    });
    useClaude(shop, model.url, signedIn, { budget: { dailyUsd: 0.01 } });
    shop.machine.env.ANTHROPIC_API_KEY = "made-up-shell-key";
    const ids = [shop.add("Task 1")];
    await shop.settle();
    ids.push(
      shop.add("Task 2"),
      shop.add("Task 3"),
      shop.add("Task 4"),
      shop.add("Rework the login", undefined),
    );
    shop.do("depend", { id: 3, after: [2] });
    for (const id of [4, 5]) shop.do("depend", { id, after: [2] });
    await shop.settle();

    assert.ok(
      buildersAtOnce.every(({ count }) => count === 1),
      "one builder at a time at 75%",
    );
    assert.equal(shop.task(3).state, "waiting");
    assert.match(
      shop.task(3).reason,
      /"plan" has used 86% of its 5-hour limit\. The rest is kept in reserve/,
    );
    assert.equal(Date.parse(shop.task(3).resumesAt), Math.floor(window.resetsAtMs / 1000) * 1000);
    assert.equal(shop.repo.git("show", `${shop.task(3).ref}:task-3.txt`), "step");
    assert.equal(
      model.requests.filter((request) => taskOf(request) === 3).length,
      1,
      "no request after the reading",
    );
    assert.match(
      (await shop.cli("quota")).stdout,
      /billed to your Claude subscription[^]*5-hour: 86% used, resets in (59m|1h)[^]*API-price equivalent/,
    );

    Object.assign(window, { used: 0.05, resetsAtMs: window.resetsAtMs + 5 * HOUR_MS });
    shop.clockOffsetMs = HOUR_MS;
    await shop.settle();
    assert.deepEqual(
      ids.map((id) => [shop.task(id).state, shop.task(id).rounds]),
      ids.map(() => ["done", 1]),
    );
    assert.equal(shop.repo.read("task-3.txt"), "step\nstep\n");
    assert.equal(shop.task(3).sessions.length, 3, "it resumed once");

    const servedUsd = model.requests.reduce(
      (usd, request) => usd + REPLY_USD[familyOf(request)],
      0,
    );
    assert.equal(ledgerUsd(shop, ids).toFixed(6), servedUsd.toFixed(6));
    assert.ok(servedUsd > 0.01, "a dollar budget does not bind a subscription");
    const large = model.requests.filter((request) => taskOf(request) === 5);
    assert.deepEqual([...new Set(large.map(familyOf))], ["opus"]);
    assert.ok(
      model.requests.every(({ headers }) => headers["x-api-key"] === undefined),
      "the shell's key stays out",
    );
  });

  it("waits on a rate limit that calls itself a success, with no round spent and no gate run", async () => {
    const shop = await open();
    const resetsAtMs = Date.now() + HOUR_MS;
    const model = await serve((request) => {
      const isLimited = shop.clockOffsetMs === 0 && request.turn === 1;
      return isLimited ? { status: 429, headers: windowHeaders(1, resetsAtMs) } : work(request);
    });
    useClaude(shop, model.url, signedIn);
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /has used 100% of its 5-hour limit/);
    assert.deepEqual(shop.task(id).gates, []);

    shop.clockOffsetMs = HOUR_MS;
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).state, shop.task(id).rounds, shop.repo.read("task-1.txt")],
      ["done", 1, "step\nstep\n"],
    );
  });

  it("goes no further into paid overage without consent, and bills it as metered with consent", async () => {
    const shop = await open();
    const headers = windowHeaders(1, Date.now() + HOUR_MS, { "overage-status": "allowed" });
    const model = await serve((request) => ({ ...work(request), headers }));
    useClaude(shop, model.url, signedIn);
    const id = shop.add("Task");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, model.requests.length], ["waiting", 1]);

    useClaude(shop, model.url, { ...signedIn, overage: true });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).cost.equivalentUsd], ["done", 0]);
    assert.equal(
      quotaOf(shop.context).budget.spentUsd.toFixed(6),
      shop.task(id).costUsd.toFixed(6),
    );
  });

  it("pauses the channel with one notice when every session fails to sign in, and fails no task", async () => {
    const shop = await open();
    let isKeyGood = false;
    const model = await serve((request) => (isKeyGood ? work(request) : { status: 401 }));
    useClaude(shop, model.url, { ...withKey, env: { CLAUDE_CODE_MAX_RETRIES: 0 } });
    const ids = [1, 2, 3, 4].map((n) => shop.add(`Task ${n}`));
    await shop.settle();
    assert.deepEqual(shop.states(...ids), ["waiting", "waiting", "waiting", "waiting"]);
    const notices = shop.context.store.events
      .after(0)
      .filter(({ taskId, text }) => taskId === null && /paused/.test(text));
    assert.equal(notices.length, 1);
    assert.equal(shop.task(4).sessions.length, 0);

    isKeyGood = true;
    shop.do("resume");
    await shop.settle();
    assert.deepEqual(
      ids.map((id) => [shop.task(id).state, shop.task(id).rounds]),
      ids.map(() => ["done", 1]),
    );
    assert.throws(
      () => execFileSync("grep", ["-r", "made-up-channel-key", shop.machine.homeRoot]),
      {
        status: 1,
      },
    );
  });

  it("sends small work to the cheap model at low effort, and keeps large work waiting through an overload", async () => {
    const shop = await open();
    const model = await serve((request) =>
      taskOf(request) === 2 ? { status: 529 } : work(request),
    );
    useClaude(shop, model.url, withKey, { concurrency: 1 });
    const [small, large] = [
      shop.add("Fix a typo in the README"),
      shop.add("Fix the deadlock in the pool"),
    ];
    await shop.settle();

    const [first] = model.requests;
    assert.deepEqual([familyOf(first), first.body.output_config.effort], ["haiku", "low"]);
    assert.match(shop.task(small).sessions[0].routing, /Sized small\. "typo"/);
    assert.match(shop.task(large).reason, /"plan" is down/);
    const asked = model.requests.filter((request) => taskOf(request) === large);
    assert.deepEqual([...new Set(asked.map(familyOf))], ["opus"]);
  });

  it("has the supervisor stop a session at its budget, and then holds the task at its own", async () => {
    const shop = await open();
    const model = await serve(() => bash("echo step >> task-1.txt"));
    useClaude(shop, model.url, withKey, { budget: { sessionUsd: 0.008, taskUsd: 0.012 } });
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /This task's budget of \$0\.01 is spent/);
    assert.deepEqual(
      shop.task(id).sessions.map(({ costUsd }) => costUsd.toFixed(3)),
      ["0.009", "0.003"],
    );
    assert.equal(model.requests.length, 4);
  });

  it("prices a model that Claude Code does not know from the settings, and stops it by that price", async () => {
    const shop = await open();
    const model = await serve(() => bash("echo step >> task-1.txt"));
    const glm = { channel: "plan", id: "glm-4.6", price: { input: 1, output: 10 } };
    useClaude(
      shop,
      model.url,
      { ...withKey, auth: "bearer" },
      { models: { glm }, budget: { taskUsd: 0.005 } },
    );
    const id = shop.add("Task");
    await shop.settle();
    assert.deepEqual(
      [model.requests.length, shop.task(id).costUsd, shop.task(id).cost.isEstimate],
      [3, 0.006, true],
    );
    assert.equal(model.requests[0].headers.authorization, "Bearer made-up-channel-key");
  });

  it("estimates what a killed session cost from the tokens that it streamed", async () => {
    const shop = await open();
    const model = await serve(async (request) => {
      if (request.turn < 2) return bash("true");
      shop.do("cancel", { id: 1 });
      return new Promise(() => {});
    });
    const sonnet = { channel: "plan", id: "sonnet", price: { input: 2, output: 10 } };
    useClaude(shop, model.url, withKey, { models: { sonnet } });
    const id = shop.add("Task");
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).costUsd, shop.task(id).cost.isEstimate],
      [2 * REPLY_USD.sonnet, true],
    );
  });

  it("reviews through the api runner with a stored key, heeding retry-after and the limit headers", async () => {
    const shop = await open();
    const reset = new Date(Date.now() + HOUR_MS).toISOString();
    const headers = {
      "anthropic-ratelimit-requests-limit": "50",
      "anthropic-ratelimit-requests-remaining": "10",
      "anthropic-ratelimit-requests-reset": reset,
    };
    const model = await serve([
      { status: 429, headers: { "retry-after": "600" } },
      { text: "APPROVED" },
      { text: JSON.stringify({ verdict: "APPROVED", findings: [] }), headers },
    ]);
    shop.settings({
      channels: {
        puppet: { runner: "command", command: shop.agents.command },
        direct: { runner: "api", baseUrl: model.url, keyStored: true },
      },
      models: {
        puppet: { channel: "puppet", id: "p" },
        judge: { channel: "direct", id: "judge-1", price: { input: 1, output: 10 } },
      },
      routing: { review: ["judge"] },
    });
    const id = shop.add("Task");
    await shop.settle();
    assert.match(
      shop.task(id).reason,
      /"direct" is parked: the engine that leads does not have the key stored in the editor/,
    );

    shop.context.storedKeys.set("direct", "made-up-stored-key");
    await shop.start();
    await shop.until(() => /rate limit/.test(shop.task(id).reason));
    assert.equal(Math.round((Date.parse(shop.task(id).resumesAt) - Date.now()) / 60_000), 10);
    shop.clockOffsetMs = 601_000;
    await shop.settle();

    assert.deepEqual([shop.task(id).state, shop.task(id).costUsd], ["done", 0.25 + 2 * 0.002]);
    const { body, headers: sent } = model.requests[2];
    assert.deepEqual(
      [body.stream, body.tools, body.output_config.format.type, sent.authorization],
      [true, undefined, "json_schema", "Bearer made-up-stored-key"],
    );
    const { windows, underPressure } = quotaOf(shop.context).channels[1];
    assert.deepEqual([windows[0].name, windows[0].used, underPressure], ["requests", 0.8, true]);
    assert.throws(() => execFileSync("grep", ["-r", "made-up-stored-key", shop.machine.homeRoot]), {
      status: 1,
    });
  });

  it("resumes a builder after a failed round, pays once for each reply, and starts afresh when it is stuck", async () => {
    const shop = await open();
    let sessions = 0;
    const model = await serve((request) => {
      if (!isBuilder(request) || request.turn > 0) return work(request);
      sessions += 1;
      return bash(`echo ${sessions < 3 ? "BROKEN" : "mended"} SESSION_${sessions} > a.txt`);
    });
    useClaude(shop, model.url, withKey);
    const id = shop.add("Task");
    await shop.settle();
    const firsts = model.requests.filter((one) => isBuilder(one) && one.turn === 0);
    const resumed = firsts.map(({ raw }) => raw.includes("You go on from your earlier session"));
    assert.deepEqual([shop.task(id).state, resumed], ["done", [false, true, false]]);
    const usd = model.requests.reduce((sum, one) => sum + REPLY_USD[familyOf(one)], 0);
    assert.equal(shop.task(id).costUsd.toFixed(5), usd.toFixed(5));
  });

  it("parks only the model that meets a limit of its own", async () => {
    const shop = await open();
    const resetsAtMs = Date.now() + HOUR_MS;
    const limited = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "seven_day_overage_included",
      "anthropic-ratelimit-unified-reset": String(Math.floor(resetsAtMs / 1000)),
    };
    const model = await serve((request) =>
      familyOf(request) === "opus"
        ? { status: 429, headers: limited }
        : { ...work(request), headers: windowHeaders(0.1, resetsAtMs) },
    );
    useClaude(shop, model.url, signedIn, { routing: { review: ["sonnet"] } });
    const large = shop.add("Task 1", undefined, { size: "large" });
    await shop.settle();
    const medium = shop.add("Task 2", undefined, { size: "medium" });
    await shop.settle();
    assert.deepEqual(shop.states(large, medium), ["waiting", "done"]);
    assert.match(shop.task(large).reason, /7-day overage included \(opus\) limit/);
  });

  it("runs a one-shot role on Claude Code, with no tools, where there is no api channel", async () => {
    const shop = await open();
    const model = await serve(work);
    useClaude(shop, model.url, withKey);
    shop.repo.write({
      ".millwright/roles/reviewer.md":
        "---\nactivity: Judging\naccess: none\noutput: review\nroute: judge\n---\nJudge the diff.\n",
    });
    const id = shop.add("Task");
    await shop.settle();
    const last = model.requests.at(-1);
    assert.deepEqual([shop.task(id).state, familyOf(last)], ["done", "haiku"]);
    const tools = last.body.tools.map(({ name }) => name);
    assert.deepEqual(
      tools.filter((name) => !name.endsWith("Placeholder")),
      ["StructuredOutput"],
    );
  });

  it("sends the sign-in to no keyless endpoint that is not a subscription's", async () => {
    const shop = await open();
    const model = await serve(work);
    const claudeAiOauth = {
      accessToken: "made-up-sign-in",
      expiresAt: Date.now() + HOUR_MS,
      scopes: ["user:inference"],
    };
    writeFiles(shop.machine.env.HOME, {
      ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }),
    });
    const tokensSent = async (channel) => {
      useClaude(shop, model.url, channel);
      shop.add(`Task ${channel.billing}`);
      await shop.settle();
      return [...new Set(model.requests.splice(0).map(({ headers }) => headers.authorization))];
    };
    assert.deepEqual(await tokensSent({ billing: "free" }), ["Bearer none"]);
    assert.deepEqual(await tokensSent({ billing: "subscription" }), ["Bearer made-up-sign-in"]);
  });

  it("puts a sign-in under the budgets after one reply, once it is no longer a subscription", async () => {
    const shop = await open();
    const model = await serve(() => bash("true"));
    useClaude(
      shop,
      model.url,
      { env: { ANTHROPIC_API_KEY: "made-up-key" } },
      { budget: { dailyUsd: 0.005 } },
    );
    await shop.settle();
    shop.context.store.channels.update("plan", { isSubscription: true });
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /Today's budget .* is spent/);
    assert.deepEqual([model.requests.length, shop.task(id).cost.equivalentUsd], [2, 0]);
  });

  it("holds a sign-in that is billed per token to the budgets, whatever it was taken for", async () => {
    const shop = await open();
    const headers = {
      "anthropic-ratelimit-unified-status": "allowed",
      "anthropic-ratelimit-unified-representative-claim": "overage",
      "anthropic-ratelimit-unified-overage-in-use": "true",
    };
    const model = await serve((request) => ({
      ...(taskOf(request) === 1 ? work(request) : bash("true")),
      headers,
    }));
    const channel = { ...signedIn, billing: "subscription" };
    useClaude(shop, model.url, channel, { budget: { taskUsd: 0.02 } });
    const [short, endless] = [shop.add("Short"), shop.add("Endless")];
    await shop.settle();
    assert.deepEqual([shop.task(short).state, shop.task(short).cost.equivalentUsd], ["done", 0]);
    assert.match(shop.task(endless).reason, /This task's budget .* is spent/);
    assert.equal(model.requests.filter((request) => taskOf(request) === endless).length, 7);
  });

  it("holds a model that nobody has priced to the budget at the cautious price", async () => {
    const shop = await open();
    const model = await serve(() => bash("true"));
    const glm = { channel: "plan", id: "glm-4.6" };
    useClaude(shop, model.url, withKey, { models: { glm }, budget: { taskUsd: 0.02 } });
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /This task's budget .* is spent/);
    assert.deepEqual([model.requests.length, shop.task(id).costUsd], [2, null]);
    assert.equal(quotaOf(shop.context).budget.spentUsd, 0.03);
  });

  it("counts a killed session against the budget though its cost stays unknown", async () => {
    const shop = await open();
    const model = await serve(async (request) => {
      if (request.turn === 0) return bash("true");
      shop.do("cancel", { id: 1 });
      return new Promise(() => {});
    });
    useClaude(shop, model.url, withKey, { concurrency: 1, budget: { dailyUsd: 0.01 } });
    const [killed, next] = [shop.add("Killed"), shop.add("Next")];
    await shop.settle();
    assert.equal(shop.task(killed).costUsd, null);
    assert.match(shop.task(next).reason, /Today's budget .* is spent/);
  });

  it("charges by the configured price where an endpoint serves a model that Claude Code knows", async () => {
    const shop = await open();
    const model = await serve(work);
    const sonnet = { channel: "plan", id: "sonnet", price: { input: 20, output: 100 } };
    useClaude(shop, model.url, withKey, { models: { sonnet } });
    const id = shop.add("Task");
    await shop.settle();
    assert.equal(shop.task(id).costUsd, 0.09);
  });

  it("waits, unfailed, when an api call cannot be afforded or cannot connect", async () => {
    const shop = await open();
    const gone = await startScriptedModel([]);
    await gone.close();
    const useBudget = (dailyUsd) =>
      shop.settings({
        channels: {
          puppet: { runner: "command", command: shop.agents.command },
          direct: { runner: "api", baseUrl: gone.url, keyEnv: "KEY" },
        },
        models: {
          puppet: { channel: "puppet", id: "p" },
          judge: { channel: "direct", id: "j", price: { input: 10, output: 100 } },
        },
        routing: { review: ["judge"] },
        budget: { dailyUsd, strict: true },
      });
    shop.machine.env.KEY = "made-up-key";
    useBudget(0.26);
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /Today's budget of \$0\.26 has too little left/);

    useBudget(10);
    await shop.settle();
    assert.match(shop.task(id).reason, /"direct" is down/);
    assert.equal(shop.task(id).costUsd, 0.25);
  });
});
