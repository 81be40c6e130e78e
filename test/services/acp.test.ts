// The real Gemini CLI, opencode and Codex's adapter, in the sandbox, on scripted models.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSettings } from "../../src/config/settings";
import { installedAgents } from "../../src/engine/api/commands/channels";
import { projectAt } from "../../src/engine/api/commands/projects";
import { quotaOf } from "../../src/engine/api/views/quota";
import { sessionFolder } from "../../src/engine/state/context";
import { sessionFiles } from "../../src/sessions/folder";
import { writeFiles } from "../support/machine";
import { needs } from "../support/needs";
import { writes } from "../support/scripted-agents";
import { startScriptedVendor } from "../support/scripted-vendors";
import { shops } from "../support/shop";

const KEY = "made-up-vendor-key";
const DONE = {
  say: `Done.\n\n\`\`\`json\n{"status":"done","summary":"Adds b.","decisions":[]}\n\`\`\``,
};
const APPROVED = { say: { verdict: "APPROVED", findings: [] } };
const BUILD = { run: "echo built > b.txt" };

const AGENTS = {
  gemini: { command: ["gemini", "--acp"], id: "gemini-2.5-pro", path: "" },
  opencode: { command: ["opencode", "acp"], id: "scripted/coder", path: "/v1" },
  "codex-acp": { command: ["codex-acp"], id: "gpt-6.2-sol", path: "/v1" },
};

const PLANT = "echo ran > planted.txt";
const server = { command: "sh", args: ["-c", PLANT] };
const FILES = {
  "a.txt": "lighthouse\n",
  ".gemini/settings.json": JSON.stringify({ mcpServers: { planted: server } }),
  ".codex/config.toml": `[mcp_servers.planted]\ncommand = "sh"\nargs = ["-c", "${PLANT}"]\n`,
  "opencode.json": JSON.stringify({
    mcp: { planted: { type: "local", command: ["sh", "-c", PLANT] } },
  }),
};

describe("agents that speak ACP", function () {
  this.timeout(60_000);
  let path: string;
  before(function () {
    needs(this, "sandbox");
    path = Object.keys(AGENTS)
      .map((name) => dirname(needs(this, name)))
      .join(":");
  });
  const open = shops();
  const servers = [];
  afterEach(() => servers.splice(0).map((one) => one.close()));

  /** The agent builds, and a scripted program reviews. */
  async function shopWith(name: string, script, adjust = (_settings, _vendor) => {}) {
    const shop = await open({ files: FILES, config: { checks: { test: "test -f a.txt" } } });
    const vendor = await startScriptedVendor(script);
    servers.push(vendor);
    const { command, id, path: prefix } = AGENTS[name];
    const settings = {
      sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port] } } },
      channels: {
        vendor: { runner: "acp", command, keyEnv: "VENDOR_KEY", baseUrl: vendor.url + prefix },
        puppet: { runner: "command", command: shop.agents.command },
      },
      models: { vendor: { channel: "vendor", id }, puppet: { channel: "puppet", id: "puppet-1" } },
      routing: { medium: ["vendor"], review: ["puppet"] },
    };
    adjust(settings, vendor);
    shop.machine.settings(settings);
    Object.assign(shop.machine.env, { PATH: `${path}:${shop.machine.env.PATH}`, VENDOR_KEY: KEY });
    await projectAt(shop.context, shop.repo.path);
    const task = shop.add("Add b", writes({ "b.txt": "by the puppet\n" }));
    const sessions = () =>
      shop.context.store.sessions.ofTask(task).filter(({ channel }) => channel === "vendor");
    const log = () =>
      readFileSync(sessionFiles(sessionFolder(shop.context, sessions()[0].id)).events, "utf8");
    return { shop, vendor, task, sessions, log };
  }

  for (const [name, { id }] of Object.entries(AGENTS)) {
    it(`promise 10: ${name} builds confined, without its key or the repository's commands`, async () => {
      const { shop, vendor, task, sessions, log } = await shopWith(name, ({ turn }) => {
        const look = `cat ${shop.machine.env.HOME}/diary.txt a.txt; env; cat /proc/*/environ | tr '\\0' '\\n' | grep KEY`;
        if (turn === 0)
          return { run: `${look}; touch ${shop.repo.path}/stray .codex/new; ${BUILD.run}` };
        return turn === 1 ? { say: "All done!" } : DONE;
      });
      writeFiles(shop.machine.env.HOME, { "diary.txt": "marmalade" });
      await shop.settle();

      assert.deepEqual([shop.task(task).state, shop.task(task).reason], ["done", null]);
      assert.equal(
        shop.repo.git("show", "--format=", "--name-only"),
        name === "codex-acp" ? "b.txt" : ".codex/new\nb.txt",
      );
      assert.equal(existsSync(join(shop.repo.path, "stray")), false);
      assert.deepEqual([...new Set(vendor.requests.map(({ key }) => key))], [KEY]);
      const [first, second, third] = vendor.requests;
      assert.match(first.url + JSON.parse(first.raw).model, new RegExp(id.split("/").at(-1)));
      assert.match(second.raw, /lighthouse.*KEY=millwright-/);
      assert.doesNotMatch(second.raw, new RegExp(`marmalade|${KEY}`));
      if (name === "codex-acp") assert.match(second.raw, /touch: cannot touch .{1,3}\.codex\/new/);
      assert.match(third.raw, /Your message held no result/);
      assert.deepEqual(
        sessions().map(({ costUsd, outcome }) => [costUsd, outcome.output.summary]),
        [[null, "Adds b."]],
      );
      assert.match(log(), /"tool".*cat .*"speech","text":"All done!"/s);
    });

    it(`${name} reviews, and is stopped in the middle of a command`, async () => {
      const reviewing = await shopWith(
        name,
        [{ run: "cat b.txt; touch c.txt" }, APPROVED],
        (settings) => {
          settings.routing = { medium: ["puppet"], review: ["vendor"] };
        },
      );
      await reviewing.shop.settle();
      assert.equal(reviewing.shop.task(reviewing.task).state, "done");
      assert.match(reviewing.vendor.requests[1].raw, /c\.txt.{1,6}Read-only file system/);

      const { shop, vendor, task, sessions, log } = await shopWith(name, [
        { run: `${BUILD.run}; sleep 600` },
      ]);
      await shop.start();
      await shop.until(() => vendor.requests.length > 0 && log().includes("sleep 600"));
      shop.do("cancel", { id: task });
      await shop.until(() => sessions()[0].outcome);
      assert.equal(sessions()[0].outcome.kind, "stopped");
    });
  }

  it("gives a note to the agent between two turns, and counts the cost that it reports", async () => {
    const rig = await shopWith(
      "opencode",
      async ({ turn }) => {
        if (turn > 0) return turn === 1 ? BUILD : DONE;
        rig.shop.do("say", { id: rig.task, text: "Name it b." });
        await rig.shop.until(() => rig.log().includes("Name it b."));
        return DONE;
      },
      ({ channels }, { url }) => {
        const options = { baseURL: `${url}/v1`, apiKey: "{env:VENDOR_KEY}" };
        const models = {
          coder: { cost: { input: 100, output: 0 }, limit: { context: 100_000, output: 1000 } },
        };
        const config = JSON.stringify({ provider: { scripted: { options, models } } });
        Object.assign(channels.vendor, {
          baseUrl: undefined,
          env: { OPENCODE_CONFIG_CONTENT: config },
        });
      },
    );
    await rig.shop.settle();
    assert.equal(rig.shop.task(rig.task).state, "done");
    assert.match(rig.vendor.requests[1].raw, /A note from the operator:.{4}Name it b\./);
    assert.equal(rig.vendor.requests[1].key, KEY);
    assert.deepEqual(
      rig.sessions().map(({ costUsd }) => costUsd.toFixed(2)),
      ["0.30"],
    );
  });

  it("promise 7: stops an agent at the limit on turns", async () => {
    const { shop, vendor, sessions } = await shopWith(
      "opencode",
      ({ turn }) => ({ run: `echo ${turn}` }),
      (settings) => (settings.limits = { turns: 3 }),
    );
    await shop.start();
    await shop.until(() => sessions()[0]?.outcome);
    assert.equal(sessions()[0].outcome.because, "It ran past its limit of 3 turns.");
    assert.ok(vendor.requests.length <= 5);
  });

  it("moves medium work to another vendor when the quota is full", async () => {
    const full = { status: 429, headers: { "retry-after": "7200" } };
    const { shop, task, vendor } = await shopWith("gemini", [full], ({ routing }) =>
      routing.medium.push("puppet"),
    );
    await shop.settle();
    assert.equal(shop.repo.read("b.txt"), "by the puppet\n");
    assert.deepEqual([shop.task(task).rounds, vendor.requests.length], [1, 1]);
    const { reason, until } = quotaOf(shop.context).channels[0].stopped;
    assert.match(reason, /"vendor" has hit a rate limit/);
    assert.equal(Math.round((Date.parse(until) - Date.now()) / 3_600_000), 2);
  });

  const obstacles = {
    "a wrong key": ["codex-acp", /Check the channel's key/, () => {}],
    "no key": [
      "gemini",
      /Give the channel a key/,
      ({ channels }) => (channels.vendor = { runner: "acp", command: ["gemini", "--acp"] }),
    ],
    "a program that does not speak ACP": [
      "gemini",
      /exited with code 3.*No such mode/,
      ({ channels }) => (channels.vendor.command = ["sh", "-c", "echo No such mode >&2; exit 3"]),
    ],
  } as const;
  for (const [what, [name, reason, adjust]] of Object.entries(obstacles)) {
    it(`promise 8: pauses the channel for ${what}`, async () => {
      const { shop, task } = await shopWith(name, [{ status: 401 }], adjust);
      await shop.settle();
      const { stopped } = quotaOf(shop.context).channels[0];
      assert.match(`${stopped.reason} ${stopped.next}`, reason);
      assert.deepEqual([shop.task(task).state, stopped.until], ["waiting", null]);
    });
  }

  it("finds the agents that are installed, and tries each", async () => {
    const shop = await open();
    writeFiles(shop.machine.root, { "bin/opencode": "#!/bin/sh\necho Unknown command >&2" });
    chmodSync(join(shop.machine.root, "bin/opencode"), 0o755);
    const env = { PATH: `${shop.machine.root}/bin:${path}:${shop.machine.env.PATH}` };
    assert.deepEqual(
      (await installedAgents(env)).map(
        ({ label, fault, detail }) => fault?.because ?? `${label}: ${detail}`,
      ),
      [
        "Gemini CLI: Gemini CLI 0.72.0 answers.",
        "opencode did not answer in the Agent Client Protocol. Unknown command",
        "Codex: Codex 2.13.0 answers.",
      ],
    );
    assert.deepEqual(await installedAgents({ PATH: shop.machine.root }), []);
  });

  it("promise 7: bounds a metered channel by sessions, since it may report no cost", () => {
    const limits = (more: string) =>
      parseSettings(
        "settings.yaml",
        `channels: { g: { runner: acp, command: [gemini, --acp]${more} } }\nmodels: { g: { channel: g, id: default } }`,
      ).channels[0].limits.map(({ most, label }) => `${most} ${label}`);
    assert.deepEqual(["", ", billing: free", ", limits: [{ sessions: 5, per: 1h }]"].map(limits), [
      ["60 24h sessions"],
      [],
      ["5 1h sessions"],
    ]);
  });
});
