import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { followActivity } from "../../src/sessions/activity-log";
import { allowedEnvironment } from "../../src/sessions/host-environment";
import { sandboxObstacle } from "../../src/sessions/preflight";
import { claudePath } from "../../src/sessions/runners/claude/program";
import { claudeFolder } from "../../src/sessions/runners/claude/settings-files";
import {
  claudeStatus,
  diagnoseClaude,
  SESSION_FLAGS,
} from "../../src/sessions/runners/claude/status";
import { runnerOf } from "../../src/sessions/runners/table";
import { checkout, writeFiles } from "../support/machine";
import { needs } from "../support/needs";
import { claudeBinary } from "../support/scripted-model";
import { claude, MADE_UP_KEY } from "./claude-session";
import { eachInSessionFolder, shell, type SessionFolder } from "./session-folder";

const variablesOf = (runner) => runnerOf({ runner }).hostVariables;

describe("following a session", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  it("begins before the folder exists, ends with the session, and replays later", async () => {
    const live = shop.activity(1);
    const id = await shop.start(shell("echo héllo"));
    assert.deepEqual(
      (await live).map(({ text }) => text),
      ["echo héllo", "héllo"],
    );
    assert.deepEqual(await shop.activity(id), await live);
  });

  it("waits for the rest of a line, skips a torn one, and stops on abort", async () => {
    mkdirSync(shop.folder(1));
    const append = (text: string) => appendFileSync(join(shop.folder(1), "events.jsonl"), text);
    append('{"atMs":1,"ki\n{"atMs":2,"kind":"speech","text":"first"}\n{"atMs":3,"kind":"speech",');

    const seen: string[] = [];
    const detach = new AbortController();
    await followActivity(
      shop.folder(1),
      ({ text }) => (seen.push(text) === 1 ? append('"text":"sec\\u0007ond"}\n') : detach.abort()),
      detach.signal,
    );
    assert.deepEqual(seen, ["first", "second"]);
  });
});

describe("preflight", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  it("finds no obstacle to a sandbox that works", async function () {
    needs(this, "sandbox");
    assert.equal(await sandboxObstacle(shop.env.PATH), undefined);
  });

  it("tries bubblewrap, and repeats its complaint", async function () {
    if (process.platform !== "linux") this.skip();
    needs(this, "sandbox");
    const stub = shop.write(
      "bin/bwrap",
      "#!/bin/sh\necho 'uid map: Permission denied' >&2; exit 1",
    );
    const obstacle = await sandboxObstacle(`${dirname(stub)}:${shop.env.PATH}`);
    assert.match(obstacle?.because ?? "", /uid map: Permission denied/);
  });

  it("asks Claude Code for its version and its sign-in", async () => {
    const env = {
      ...shop.env,
      ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const signedOut = await claudeStatus(claudeBinary, env);
    assert.match(JSON.stringify(signedOut), /"version":"\d+\.\d+\.\d+","signedIn":false/);
    const withKey = await claudeStatus(claudeBinary, { ...env, ANTHROPIC_API_KEY: MADE_UP_KEY });
    assert.deepEqual(withKey, { ...signedOut, signedIn: true, method: "api_key" });
  });

  it("sees the account that a session would, and names the setting that brings the user's", async () => {
    const env = {
      ...shop.env,
      ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const own = { env: { ANTHROPIC_API_KEY: MADE_UP_KEY } };
    writeFiles(claudeFolder(env), { "settings.json": JSON.stringify(own) });
    assert.match(
      JSON.stringify(await diagnoseClaude(claudeBinary, env, false)),
      /signed out.*userSettings/,
    );
    assert.match(JSON.stringify(await diagnoseClaude(claudeBinary, env, true)), /signed in/);
  });

  it("tries every flag that a session passes, and names one that a new Claude Code has dropped", async () => {
    const source = readFileSync(
      join(checkout, "src/sessions/runners/claude/invocation.ts"),
      "utf8",
    );
    const passed = new Set(source.match(/(?<=")--?[a-z][a-z-]*(?=")/g));
    assert.deepEqual(new Set(SESSION_FLAGS.map((flag) => flag.split("=")[0])), passed);

    const script = `#!/bin/sh\nexec ${claudeBinary} $(echo "$@" | sed s/--restricted/--dropped/)\n`;
    const env = {
      ...shop.env,
      ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const found = await diagnoseClaude(shop.write("../newer", script), env, false);
    assert.match(JSON.stringify(found), /does not take a flag.*--dropped/);
  });

  it("finds the newest Claude Code among an editor's extensions", () => {
    const file = (version: string) =>
      shop.write(
        `../own/.vscode/extensions/anthropic.claude-code-${version}-linux-x64/resources/native-binary/claude`,
        "#!/bin/sh\n",
      );
    const [, newest] = ["2.1.99", "2.1.358"].map(file);
    assert.equal(
      claudePath("claude", { PATH: "/nowhere", HOME: join(shop.cwd, "../own") }),
      newest,
    );
  });

  it("refuses a Claude Code that is too old, before it spends anything", async () => {
    const program = shop.write("../old", '#!/bin/sh\necho "2.1.285 (Claude Code)"\n');
    const ending = await shop.run(claude({ program }));
    assert.match(JSON.stringify(ending), /cannotRun.*2\.1\.285 is too old.*"costUsd":0/);
  });

  it("finds a socket filter that cannot start inside bubblewrap", async function () {
    needs(this, "sandbox");
    const filter = shop.write("../filter", "#!/bin/sh\necho no namespace >&2; exit 1\n");
    assert.match((await sandboxObstacle(shop.env.PATH, filter)).because, /no namespace/);
  });

  it("says so when the program is missing, or is something else", async () => {
    assert.match(JSON.stringify(await claudeStatus("no-such-claude", shop.env)), /was not found/);
    assert.match(JSON.stringify(await claudeStatus("false", shop.env)), /did not answer/);
  });
});

describe("a session's environment", () => {
  const ordinary = {
    HOME: "/home/ada",
    LC_ALL: "C",
    CARGO_HOME: "/cargo",
    https_proxy: "http://proxy:8080",
  };

  it("leaves out a subscriber's API key, and all else that is not listed", () => {
    const host = {
      ...ordinary,
      ANTHROPIC_API_KEY: "made-up",
      GITHUB_TOKEN: "made-up",
      SSH_AUTH_SOCK: "/agent",
      NODE_OPTIONS: "--inspect",
      HTTP_PROXY: "http://ada:made-up@proxy:8080",
    };
    assert.deepEqual(allowedEnvironment(host, variablesOf("claude")), ordinary);
  });

  it("shows Claude Code's folder to Claude Code alone", () => {
    const host = { CLAUDE_CONFIG_DIR: "/claude" };
    assert.deepEqual(allowedEnvironment(host, variablesOf("claude")), host);
    assert.deepEqual(allowedEnvironment(host), {});
    assert.deepEqual(allowedEnvironment(host, variablesOf("command")), {});
  });
});
