// The real Claude Code, beside the operator's own settings and transcripts.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../src/core/time";
import { claudeFor } from "../../src/engine/work/take-over/programs";
import { sweep } from "../../src/engine/tick/retention";
import { needs } from "../support/needs";
import { writeFiles } from "../support/machine";
import { claudeBinary, type Script, startScriptedModel } from "../support/scripted-model";
import { bash, isBuilder, work } from "../support/scripted-work";
import { type Shop, shops } from "../support/shop";

const denying = (...deny: string[]) => JSON.stringify({ permissions: { deny } });
const read = (path: string) => ({ tool: "Read", input: { file_path: path } });

describe("the operator's Claude Code settings and transcripts", () => {
  const open = shops();
  let model: Awaited<ReturnType<typeof startScriptedModel>>;
  afterEach(() => model?.close());

  async function useClaude(shop: Shop, script: Script, channel = {}, settings = {}) {
    model = await startScriptedModel(script);
    shop.machine.env.KEY = "made-up-channel-key";
    const own = { runner: "claude", path: claudeBinary, baseUrl: model.url, keyEnv: "KEY" };
    shop.settings({ channels: { own: { ...own, ...channel } }, models: undefined, ...settings });
  }
  const sent = () => model.requests.map(({ raw }) => raw).join("\n");

  it("holds builders and reviewers to the checkout's and the user's deny rules, whatever the change says", async function () {
    needs(this, "sandbox");
    const hidden = ["anchored", "deep/bare", "mine", "sealed"];
    const files = Object.fromEntries(hidden.map((path) => [path, "PRIVATE"]));
    const shop = await open({
      files: { ...files, open: "PUBLIC", ".claude/settings.json": "{}" },
      config: { checks: { test: "true" } },
    });
    shop.repo.write({
      ".claude/settings.json": denying("Read(/anchored)", "Bash("),
      ".claude/settings.local.json": JSON.stringify({
        permissions: { deny: ["Read(bare)"] },
        sandbox: { filesystem: { denyRead: ["./sealed"] } },
      }),
    });
    writeFiles(shop.machine.env.HOME, { ".claude/settings.json": denying("Read(./mine)") });
    const reads = ["anchored", "deep/bare", "mine", "open"].map(read);
    const commands = [
      bash("cat mine"),
      bash("tar cf - . 2>/dev/null | grep -ao 'P[A-Z]\\{5,6\\}'"),
    ];
    const script = (request) => {
      const steps = isBuilder(request) ? [...commands, ...reads] : reads;
      return steps[request.turn] ?? work({ ...request, turn: request.turn - steps.length });
    };
    await useClaude(shop, script, {}, { sandbox: { mode: "required" } });
    const id = shop.add("Task");
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.match(model.requests[2].raw, /PUBLIC/);
    assert.match(model.requests.at(-1).raw, /PUBLIC/);
    assert.doesNotMatch(sent(), /PRIVATE/);
  });

  it("takes the way to a model from the user's settings, and nothing that widens", async function () {
    needs(this, "sandbox");
    const shop = await open({ config: { checks: { test: "true" } } });
    const outside = join(shop.machine.root, "outside");
    const settings = {
      apiKeyHelper: "cat key",
      env: { PROXY_TOKEN: "made-up-proxy-token" },
      permissions: { allow: ["Write", "Read"], additionalDirectories: [shop.machine.root] },
      sandbox: { excludedCommands: ["touch *"], filesystem: { allowWrite: [shop.machine.root] } },
    };
    const own = { ".claude/settings.json": JSON.stringify(settings), key: "made-up-helper-key" };
    writeFiles(shop.machine.env.HOME, own);
    const steps = [
      { tool: "Write", input: { file_path: outside, content: "x" } },
      bash(`touch ${outside}`),
      bash("env"),
    ];
    const script = (request) =>
      (isBuilder(request) && steps[request.turn]) ||
      work({ ...request, turn: request.turn - steps.length });
    const channel = { userSettings: true, keyEnv: undefined };
    await useClaude(shop, script, channel, { sandbox: { mode: "required" } });
    const id = shop.add("Task");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, existsSync(outside)], ["done", false]);
    assert.equal(model.requests.at(-1).headers["x-api-key"], "made-up-helper-key");
    assert.doesNotMatch(sent(), /made-up-proxy-token/);
  });

  it("waits on a broken settings file, keeps its rules in a take-over, and sweeps only its own transcripts", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const folder = join(shop.machine.root, "claude");
    await useClaude(shop, work, { env: { CLAUDE_CONFIG_DIR: folder } });
    shop.repo.write({ ".claude/settings.json": "{" });
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /settings\.json cannot be used.*line 1/);
    shop.repo.write({ ".claude/settings.json": denying("Read(./.env)") });
    await shop.until(() => shop.ballots().length > 0);

    shop.do("takeOver", { id });
    await shop.settle();
    shop.clockOffsetMs = 10 * DAY_MS;
    const { args } = await claudeFor(shop.context, id);
    assert.match(readFileSync(args[args.indexOf("--settings") + 1], "utf8"), /Read\(\.\/\.env\)/);
    shop.do("cancel", { id });
    await shop.settle();
    await shop.stop();

    const threadId = args[args.indexOf("--resume") + 1];
    const [project] = readdirSync(join(folder, "projects"));
    const operators = `projects/${project}/${randomUUID()}.jsonl`;
    writeFiles(folder, { [operators]: "", [`file-history/${threadId}/a@v1`]: "" });
    const oursAfter = async (days: number) => {
      shop.clockOffsetMs = days * DAY_MS;
      await sweep(shop.context);
      return readdirSync(folder, { recursive: true }).filter((path) => path.includes(threadId));
    };
    assert.ok((await oursAfter(31)).includes(`projects/${project}/${threadId}.jsonl`));
    assert.deepEqual(await oursAfter(41), []);
    assert.ok(existsSync(join(folder, operators)));
  });
});
