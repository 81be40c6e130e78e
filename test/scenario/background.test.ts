import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { announce } from "../../src/engine/state/presence";
import { engineStatus, stopEngines } from "../../src/install/background";
import { handOver, takeNewsOfHandover } from "../../src/install/handover";
import { installCommand } from "../../src/install/launcher";
import { writeFiles } from "../support/machine";
import { processesIn } from "../support/processes";
import { held, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";
import { inTerminal } from "../support/terminal";

describe("the queue without the editor", () => {
  const opened: Shop[] = [];
  afterEach(async () => {
    for (const { context } of opened.splice(0))
      if (existsSync(context.home.state)) await stopEngines(context.home);
  });
  const openShop = shops();
  const open = async (settings = {}) => {
    opened.push(await openShop({ settings }));
    return opened.at(-1);
  };
  const inBackground = (shop: Shop) => engineStatus(shop.context.home).background.length;

  it("ends an editor's terminal once its session is over and no window is left", async () => {
    const shop = await open();
    const id = shop.add("Task");
    await shop.settle();
    await shop.stop();
    const [session] = shop.context.store.sessions.ofTask(id).filter(({ role }) => role);
    shop.machine.env.MILLWRIGHT_TERMINAL_FOR = "a session";
    const shown = await inTerminal(shop, ["attach", "1", "--session", String(session.id)], []);
    assert.match(shown, /This session has ended/);
  });

  it("says first that no engine runs, then starts one, lands the work and stops it", async () => {
    const shop = await open();
    const id = shop.add("Task");
    for (const view of [["list"], ["show", "1"], ["scorecard"], ["ballots"], ["quota"]])
      assert.match((await shop.cli(...view)).stdout, /^No engine is running/, view[0]);
    assert.doesNotMatch((await shop.cli("scorecard")).stdout, /nothing needs you/);
    assert.equal(JSON.parse((await shop.cli("list", "--json")).stdout).length, 1);

    assert.match((await shop.cli("start")).stdout, /running in the background/);
    await shop.cli("start");
    const { running, background } = JSON.parse((await shop.cli("status", "--json")).stdout);
    assert.deepEqual([running, background.length], [true, 1]);
    await shop.until(() => shop.task(id).state === "done");

    const window = announce(shop.context.home, "window");
    await shop.until(() => !engineStatus(shop.context.home).running);
    window.release();
    await shop.until(() => engineStatus(shop.context.home).running);

    assert.match((await shop.cli("stop")).stdout, /^Stopped/);
    assert.equal(JSON.parse((await shop.cli("status", "--json")).stdout).running, false);
    assert.doesNotMatch((await shop.cli("list")).stdout, /No engine/);
  });

  it("takes over from the last window only if asked to, and gives way to the next", async () => {
    const shop = await open();
    const builder = held(writes({ "b.txt": "b" }));
    shop.add("Task", builder);
    const log = engineStatus(shop.context.home).log;
    handOver(shop.context);
    shop.settings({ background: true });
    const other = announce(shop.context.home, "window");
    handOver(shop.context);
    assert.equal(existsSync(log), false);

    other.release();
    handOver(shop.context);
    await builder.reached;
    const next = announce(shop.context.home, "window");
    await shop.until(() => inBackground(shop) === 0);
    assert.equal(takeNewsOfHandover(shop.context, shop.projectId), false);
    next.release();
    builder.release();
  });

  it("installs a command and a service that need no Node on the PATH", async () => {
    const shop = await open();
    const { root, env } = shop.machine;
    writeFiles(root, { "bin/systemctl": `#!/bin/sh\necho "$@" >> ${root}/asked\n` });
    chmodSync(join(root, "bin/systemctl"), 0o755);
    env.PATH = `${root}/bin:${env.PATH}`;
    const command = join(env.HOME, ".local/bin/millwright");
    writeFiles(root, { "user/.local/bin/millwright": "another's" });
    assert.throws(() => installCommand(shop.context), /is not Millwright's/);
    writeFiles(root, { "user/.local/bin/millwright": null });
    installCommand(shop.context);
    const bare = { env: { ...env, PATH: "/nowhere" }, encoding: "utf8" } as const;
    assert.match(execFileSync(command, ["status"], bare), /No engine/);
    if (process.platform !== "linux") return;

    await shop.cli("install-service");
    const unit = join(env.HOME, ".config/systemd/user/millwright.service");
    const [, program] = /^ExecStart="(.*)" background$/m.exec(readFileSync(unit, "utf8"));
    assert.match(execFileSync(program, ["status"], bare), /No engine/);
    await shop.cli("uninstall", "--yes");
    assert.match(readFileSync(join(root, "asked"), "utf8"), /enable --now[^]*disable --now/);
    assert.deepEqual([unit, command].filter(existsSync), []);
  });

  it("is uninstalled only with consent, and then leaves the landed commits and the config", async () => {
    const shop = await open();
    const inGitFolder = () =>
      readdirSync(join(shop.repo.path, ".git"), { recursive: true }).join(" ");
    await shop.cli("start");
    const landed = shop.add("Lands");
    await shop.until(() => shop.task(landed).state === "done");
    shop.configure({ land: { approval: "ask" } });
    shop.add("Waits for a vote");
    await shop.until(() => shop.ballots().length > 0);
    const builder = held(writes({}));
    shop.add("Is being built", builder);
    await builder.reached;
    writeFiles(shop.machine.homeRoot, { "projects/mine/a.txt": "", "backups/photos.tar": "" });

    const asked = await shop.cli("uninstall");
    assert.match(asked.stdout, /worktrees[^]*has not landed:\n +#2 Waits.*\([\da-f]{12}\)\n +#3/);
    renameSync(shop.repo.path, `${shop.repo.path}-moved`);
    const whileMoved = await shop.machine.cli(shop.machine.root, ["uninstall"]);
    renameSync(`${shop.repo.path}-moved`, shop.repo.path);
    assert.match(whileMoved.stdout, /cannot be found[^]*has not landed:\n +#2/);
    assert.deepEqual([asked.code, inBackground(shop)], [1, 1]);
    const window = announce(shop.context.home, "window");
    assert.match((await shop.cli("uninstall", "--yes")).stderr, /An editor window/);
    window.release();

    assert.equal((await shop.cli("uninstall", "--yes")).code, 0);
    assert.deepEqual(
      readdirSync(shop.machine.homeRoot, { recursive: true }).map(String).toSorted(),
      ["backups", "backups/photos.tar", "projects", "projects/mine", "projects/mine/a.txt"],
    );
    assert.equal(shop.repo.git("for-each-ref", "--format=%(refname)"), "refs/heads/main");
    assert.equal(shop.repo.git("worktree", "list").split("\n").length, 1);
    assert.doesNotMatch(inGitFolder(), /millwright|worktrees/);
    assert.deepEqual(shop.repo.subjects(), ["Lands", "Start"]);
    assert.equal(shop.repo.git("status", "--short"), "?? .millwright/");
    assert.deepEqual(processesIn(shop.machine.root), []);
  });
});
