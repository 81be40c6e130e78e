import assert from "node:assert/strict";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { followActivity } from "../../src/sessions/activity-log";
import { allowedEnvironment } from "../../src/sessions/host-environment";
import { sandboxObstacle } from "../../src/sessions/preflight";
import { claudeStatus } from "../../src/sessions/runners/claude/status";
import { runnerOf } from "../../src/sessions/runners/table";
import { needs } from "../support/needs";
import { claudeBinary } from "../support/scripted-model";
import { MADE_UP_KEY } from "./claude-session";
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
