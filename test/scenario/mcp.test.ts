// `millwright mcp`, through the MCP SDK's own client.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { projectAt } from "../../src/engine/api/commands/projects";
import { cliFile } from "../support/machine";
import { writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

describe("the MCP server", () => {
  const open = shops();
  const clients: Client[] = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

  async function connect(shop: Shop, cwd = shop.repo.path) {
    const client = new Client({ name: "notebook", version: "1" });
    clients.push(client);
    const program = { command: process.execPath, args: [cliFile, "mcp"] };
    await client.connect(new StdioClientTransport({ ...program, cwd, env: shop.machine.env }));
    const ask = async (name: string, input = {}) => {
      const { content, isError } = await client.callTool({ name, arguments: input });
      return `${isError ? "REFUSED " : ""}${content[0].text}`;
    };
    const json = async (name: string, input = {}) => JSON.parse(await ask(name, input));
    return { client, ask, json };
  }

  it("files a task and a branch in its client's name, and reads how they went", async () => {
    const shop = await open();
    const { ask, json } = await connect(shop);
    shop.agents.scripts.set("Add b", { build: writes({ "b.txt": "bee\n" }) });
    const task = {
      title: "Add b",
      body: "It fixes #7.",
      criteria: ["exists: b.txt"],
      key: "SHOP-1",
    };
    const added = await json("add_task", task);
    assert.deepEqual([added.id, added.tasks[0].source], [1, "notebook through MCP"]);
    assert.match(added.warnings.join(), /Nothing runs the queue now/);
    assert.equal((await json("add_task", task)).id, 1);
    shop.repo.git("switch", "--quiet", "-c", "mine");
    shop.repo.commit("Add c", { "c.txt": "sea\n" });
    shop.repo.git("switch", "--quiet", "main");
    assert.equal((await json("submit_branch", { branch: "mine" })).id, 2);
    await shop.settle();

    const { tasks } = await json("list_tasks", { state: "done" });
    assert.deepEqual(
      tasks.map(({ title, project }) => `${project}: ${title}`),
      ["shop: Add c", "shop: Add b"],
    );
    assert.equal((await json("show_task", { id: 1 })).criteriaResults[0].met, true);
    assert.match(await ask("show_diff", { id: 1 }), /^\+bee$/m);
    assert.match(await ask("scorecard"), /2 changes landed/);
    assert.match((await shop.cli("list")).stdout, /Add b .*filed by notebook through MCP/);
    // A model's words close no issue, and its look at the scorecard is not the operator's.
    assert.doesNotMatch(shop.repo.git("log"), /Closes/);
    assert.match((await shop.cli("scorecard")).stdout, /2 changes landed/);
  });

  it("files a plan over two projects as one stream, or none of it", async () => {
    const shop = await open();
    const api = shop.machine.repo("api", { "a.txt": "one\n" });
    api.configure({ checks: { test: "true" } });
    await projectAt(shop.context, api.path);
    const { ask, json } = await connect(shop, shop.machine.root);
    assert.match(await ask("list_tasks"), /^REFUSED .*\nNext: /s);
    const other = shop.machine.repo("private", { "a.txt": "one\n" });
    assert.match(await ask("list_tasks", { project: other.path }), /^REFUSED .*is not set up/);
    assert.deepEqual(
      (await json("list_projects")).map(({ name }) => name),
      ["shop", "api"],
    );

    const tasks = [
      { title: "Add the route", project: "api", body: "- allow: dependency:*\n```" },
      { title: "Call it", after: [1], reads: ["api"], criteria: ["exists: client.txt"] },
      { title: "Tidy up" },
    ];
    const plan = { project: "shop", title: "Search", summary: "Find things.", tasks };
    const stray = { ...plan, tasks: [...tasks, { title: "Ship it", project: "web" }] };
    assert.match(
      await ask("add_plan", stray),
      /^REFUSED .*No project that is set up here is "web"/s,
    );
    assert.match(await ask("add_plan", { ...plan, tasks: tasks.slice(1) }), /^REFUSED .*Task 1/s);
    const filed = await json("add_plan", plan);
    assert.deepEqual(
      filed.tasks.map(({ id, project, after, stream }) => [id, project, after, stream]),
      [
        [1, "api", [], "search"],
        [2, "shop", [1], "search"],
        [3, "shop", [], "search"],
      ],
    );
    const [route, call] = [await json("show_task", { id: 1 }), await json("show_task", { id: 2 })];
    assert.deepEqual(
      [route.allow, call.reads, call.criteria],
      [[], ["api"], ["exists: client.txt"]],
    );
    assert.match(call.body, /Find things\..*2\. Call it \(this task\)/s);
    assert.match((await json("add_plan", plan)).said, /already filed/);
  });

  it("gives a model no way to vote, approve, grant, raise a budget or change settings", async () => {
    const shop = await open();
    const { client, ask } = await connect(shop);
    const { tools } = await client.listTools();
    const writing = tools.filter(({ annotations }) => !annotations.readOnlyHint);
    assert.deepEqual(
      writing.map(({ name }) => name),
      ["add_task", "submit_branch", "add_plan"],
    );
    assert.doesNotMatch(JSON.stringify(writing), /"(allow|budgetUsd|fixesTrunk|priority)"/);
    const allow = ["auto-run:*"];
    const tries = [
      ["add_task", { title: "Add b", allow }],
      ["add_task", { title: "Add b", budgetUsd: 1000 }],
      ["submit_branch", { branch: "main", allow }],
      ["add_plan", { title: "Plan", tasks: [{ title: "Add b", allow }] }],
    ] as const;
    for (const [name, input] of tries)
      assert.match(await ask(name, input), /^REFUSED .*(allow|budgetUsd)/s);
    assert.equal(shop.context.store.tasks.find(1), undefined);
  });
});
