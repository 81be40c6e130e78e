import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { markedProcesses } from "../../src/system/processes";
import { everythingStored, processesOf, supervisorOf } from "./probes";
import { command, eachInSessionFolder, outcome, shell, type SessionFolder } from "./session-folder";

describe("the supervisor", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  it("reports a check's code and the end of its output, as a terminal would show it", async () => {
    const noisy = String.raw`seq 5000; printf '10%%\r100%%\n\033[31mred\033[0m\r\n'`;
    const ending = await shop.run(shell(`${noisy}; echo why > /dev/stderr; printf last; exit 3`));
    const { code, tail, hint } = outcome(ending, "exited");
    assert.deepEqual([code, hint, ending.costUsd], [3, null, 0]);
    assert.ok(tail.endsWith("4999\n5000\n100%\nred\nwhy\nlast"), tail.slice(-60));
    assert.ok(tail.length <= 8000);
  });

  it("gives a session its own environment, a free port and a private temporary folder", async () => {
    shop.write(
      "look.js",
      `const mode = require("fs").statSync(process.env.TMPDIR).mode & 0o777;
       const server = require("net").createServer().listen(process.env.PORT, "127.0.0.1", () => {
         console.log(JSON.stringify({ env: process.env, mode }));
         server.close();
       });`,
    );
    const ending = await shop.run(shell("node look.js"), { env: { NODE_ENV: "test" } });
    const { env, mode } = JSON.parse(outcome(ending, "exited").tail);
    assert.deepEqual([env.NODE_ENV, mode], ["test", 0o700]);
    for (const name of ["ELECTRON_RUN_AS_NODE", "NODE_PATH"]) assert.ok(!(name in env), name);
    assert.ok(!existsSync(env.TMPDIR));
  });

  it("hands a secret to the program and keeps it off the disk", async () => {
    const script = `printf 'key: made-up-'; printf '%s\\n' "\${KEY#made-up-}"
      printf '{"output":"%s"}' "$KEY" > "$MILLWRIGHT_RESULT"`;
    const id = await shop.start(command("sh", "-c", script), {
      secrets: { KEY: "made-up-secret-value" },
    });
    assert.equal(outcome(await shop.ending(id), "finished").output, "[secret]");
    assert.equal((await shop.activity(id)).at(-1)?.text, "key: [secret]");
    assert.doesNotMatch(everythingStored(shop, id), /secret-value/);
  });

  it("ends what a finished command left running, even in another group or unmarked", async () => {
    const [token, witness] = [randomUUID(), randomUUID()];
    shop.write(
      "leave.js",
      `const { spawn } = require("child_process");
       const { PATH, WITNESS } = process.env;
       spawn("sleep", ["600"], { detached: true, stdio: "inherit" }).unref();
       spawn("sleep", ["600"], { env: { PATH, WITNESS }, stdio: "inherit" }).unref();`,
    );
    const ending = await shop.run(shell("node leave.js"), { token, env: { WITNESS: witness } });
    assert.equal(outcome(ending, "exited").code, 0);
    assert.deepEqual(await markedProcesses("WITNESS", witness), []);
  });

  it("stops a program that ignores the request", async () => {
    const token = randomUUID();
    const id = await shop.start(shell("trap '' TERM; echo deaf; sleep 600"), { token });
    await shop.printed(id, /deaf/);
    shop.anotherExecutor().stop(id);
    outcome(await shop.ending(id), "stopped");
    assert.deepEqual(await processesOf(token), []);
  });

  it("fails a check at its time limit, with what it printed", async () => {
    const limits = { timeMs: 1000, silenceMs: null };
    const ending = await shop.run(shell("echo stuck here; sleep 600"), { limits });
    const because = "It ran past its time limit of 1 second.";
    assert.deepEqual(ending.outcome, { kind: "failed", because, tail: "stuck here" });
  });

  it("fails an agent that goes silent, with its edits kept and its cost unknown", async () => {
    const limits = { timeMs: 50_000, silenceMs: 1000 };
    const ending = await shop.run(command("sh", "-c", "echo edit > a.txt; sleep 600"), { limits });
    assert.match(outcome(ending, "failed").because, /silent for 1 second/);
    assert.equal(ending.costUsd, null);
    assert.equal(shop.read("a.txt"), "edit\n");
  });

  it("counts suspended time toward no limit", async () => {
    const limits = { timeMs: 2000, silenceMs: 2000 };
    const work = shell("echo waiting; until [ -e release ]; do sleep 0.02; done; sleep 0.3");
    const id = await shop.start(work, { limits });
    await shop.printed(id, /waiting/);

    const supervisor = await supervisorOf(shop);
    process.kill(supervisor, "SIGSTOP");
    // The one real wait: time passing is the thing under test.
    await delay(limits.timeMs + 200);
    process.kill(supervisor, "SIGCONT");
    shop.write("release", "");
    assert.equal(outcome(await shop.ending(id), "exited").code, 0);
  });

  it("caps the logs of four agents that each stream 20 MB, and still stops them", async () => {
    const flood = "yes 'a line of output' | head -c 20000000; echo; echo the end";
    const ids = [];
    for (const _ of [1, 2, 3]) ids.push(await shop.start(shell(flood)));
    const endless = await shop.start(shell("yes"));
    await shop.printed(endless, /y/);
    shop.executor.stop(endless);
    outcome(await shop.ending(endless), "stopped");

    for (const id of ids) {
      assert.match(outcome(await shop.ending(id), "exited").tail, /the end$/);
      assert.ok(statSync(join(shop.folder(id), "events.jsonl")).size < 8.1 * 1024 * 1024);
      const notices = (await shop.activity(id)).filter(({ kind }) => kind === "notice");
      assert.equal(notices.length, 1);
    }
  });

  it("keeps its memory flat under one line of 300 MB", async function () {
    if (process.platform !== "linux") return this.skip();
    const line = String.raw`head -c 300000000 /dev/zero | tr '\0' x; echo ' the end'; sleep 600`;
    const id = await shop.start(shell(line));
    await shop.printed(id, /x the end/);
    const status = readFileSync(`/proc/${await supervisorOf(shop)}/status`, "utf8");
    const peakMb = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;
    assert.ok(peakMb < 200, `${peakMb} MB`);
  });

  it("fails a session whose worktree is gone", async () => {
    const ending = await shop.run(shell("true"), { cwd: join(shop.root, "gone") });
    assert.match(outcome(ending, "failed").because, /gone is gone/);
  });
});
