// From a real Claude Code chat with the plugin, through a real ACP builder, to two trunks.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { parse } from "shell-quote";
import { projectAt } from "../../src/engine/api/commands/projects";
import { showTask } from "../../src/engine/api/views/tasks";
import { needs } from "../support/needs";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { startScriptedVendor } from "../support/scripted-vendors";
import { shops } from "../support/shop";

const TOOL = "mcp__plugin_millwright_queue__add_plan";
const PLAN = {
  title: "Search",
  summary: "Shoppers can search by name.",
  tasks: [
    { title: "Add the search route", project: "api", criteria: ["present: /search in routes.txt"] },
    { title: "Call the search route", after: [1], reads: ["api"] },
    { title: "Retire the old route", project: "api", after: [2] },
  ],
};

describe("from a chat to two repositories", function () {
  this.timeout(180_000);
  const open = shops();
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

  it("files three tasks through MCP, which an ACP agent builds and Claude Code reviews, in order", async function () {
    needs(this, "sandbox");
    const gemini = needs(this, "gemini");
    const checks = { test: "test -s routes.txt" };
    const shop = await open({ files: { "routes.txt": "GET /old\n" }, config: { checks } });
    const api = shop.machine.repo("api", { "routes.txt": "GET /old\n" });
    api.configure({ retrospectives: "off", checks });
    api.write({ "notes.txt": "marmalade\n" });

    const copyIn = (raw: string) => /- api: ([^\\]+)/.exec(raw)?.[1];
    const builder = await startScriptedVendor(({ raw }) => {
      if (raw.includes("functionResponse"))
        return { say: { status: "done", summary: "Did it.", decisions: [] } };
      const commands = [
        "echo 'GET /search' >> routes.txt",
        `cp ${copyIn(raw)}/routes.txt routes.txt; cat ${api.path}/notes.txt; touch ${copyIn(raw)}/stray`,
        "sed -i /old/d routes.txt",
      ];
      return { run: commands[Number(/# Task (\d):/.exec(raw)[1]) - 1] };
    });
    const claude = await startScriptedModel(({ raw, turn }) => {
      if (raw.includes("Queue our plan")) {
        const skill = { tool: "Skill", input: { skill: "millwright:file-tasks" } };
        return [skill, { tool: TOOL, input: PLAN }, { text: "Queued." }][turn];
      }
      if (copyIn(raw) && turn === 0)
        return { tool: "Read", input: { file_path: join(copyIn(raw), "routes.txt") } };
      return { tool: "StructuredOutput", input: { verdict: "APPROVED", findings: [] } };
    });
    servers.push(builder, claude);
    shop.machine.settings({
      channels: {
        gemini: {
          runner: "acp",
          command: ["gemini", "--acp"],
          keyEnv: "KEY",
          baseUrl: builder.url,
        },
        claude: { runner: "claude", path: claudeBinary, keyEnv: "KEY", baseUrl: claude.url },
      },
      models: {
        gemini: { channel: "gemini", id: "gemini-2.5-pro", lineage: "google" },
        opus: { channel: "claude", id: "opus", lineage: "anthropic" },
      },
      routing: { medium: ["gemini"], review: ["gemini", "opus"] },
    });
    const { env } = shop.machine;
    Object.assign(env, { PATH: `${dirname(gemini)}:${env.PATH}`, KEY: "made-up-key" });
    await projectAt(shop.context, shop.repo.path);
    const apiId = (await projectAt(shop.context, api.path)).id;

    const chatEnv = {
      PATH: env.PATH,
      HOME: env.HOME,
      ANTHROPIC_BASE_URL: claude.url,
      ANTHROPIC_API_KEY: "made-up-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const inChat = (...args: string[]) => {
      const running = promisify(execFile)(claudeBinary, args, {
        cwd: shop.repo.path,
        env: chatEnv,
      });
      running.child.stdin.end();
      return running;
    };
    const steps = (await shop.cli("mcp", "--plugin")).stdout.trim().split("\n");
    for (const step of steps) await inChat(...(parse(step).slice(1) as string[]));
    await inChat("plugin", "validate", "--strict", parse(steps[0]).at(-1) as string);
    await inChat("-p", "Queue our plan", "--allowedTools", `Skill,${TOOL}`);
    assert.match(claude.requests[1].raw, /It sees nothing of this conversation/);
    assert.match(claude.requests[2].raw, /Filed 3 tasks/);

    await shop.settle();
    const tasks = [apiId, shop.projectId, apiId].map((id, at) =>
      showTask(shop.context, id, at + 1),
    );
    for (const { state, reason, source, stream, sessions } of tasks) {
      assert.deepEqual(
        [state, reason, source, stream],
        ["done", null, "claude-code through MCP", "search"],
      );
      assert.deepEqual(
        sessions.map(({ role, channel }) => `${role} ${channel}`),
        ["builder gemini", "reviewer claude"],
      );
    }
    const landings = tasks.map(({ history }) => history.at(-1).at);
    assert.deepEqual(
      landings,
      landings.toSorted((a, b) => a.localeCompare(b)),
    );
    assert.equal(shop.repo.read("routes.txt"), "GET /old\nGET /search\n");
    assert.equal(api.read("routes.txt"), "GET /search\n");
    const seen = builder.requests.map(({ raw }) => raw).join();
    assert.match(seen, /stray.{1,4}Read-only file system/);
    assert.doesNotMatch(seen, /marmalade/);
    assert.ok(claude.requests.some(({ raw }) => /tool_result.*2\\tGET \/search/.test(raw)));
  });
});
