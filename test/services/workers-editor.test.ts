import assert from "node:assert/strict";
import { useScriptedEditor } from "../editor/scripted-editor";
import { needs } from "../support/needs";
import { held, writes } from "../support/scripted-agents";
import { exchangeIn, TemporalServer, Worker } from "../support/temporal";

describe("workers in the packaged extension", function () {
  this.timeout(240_000);
  const rig = useScriptedEditor();
  const started: { close(): Promise<void> }[] = [];
  after(async () => {
    for (const one of started.reverse()) await one.close();
  });

  it("says why tasks wait, then shows the workers, their slots and a session live", async function () {
    const sdk = needs(this, "temporal-worker");
    const server = new TemporalServer(needs(this, "temporal"));
    started.push(server);
    const executor = {
      address: (await server.start()).address,
      remote: exchangeIn(rig.machine).path,
    };
    rig.settings({ executor, concurrency: 3 });
    const repo = rig.project("shop");
    const titles = ["Export orders", "Print a receipt", "Round prices"];
    const builds = titles.map((title) => held(writes({ [`${title}.txt`]: "new\n" })));
    for (const [index, title] of titles.entries()) {
      rig.script(title, builds[index]);
      await rig.cli(repo, "add", title);
    }
    const ui = await rig.show(repo);
    await ui.sees(ui.sideBar, "No worker is polling");
    await ui.sees(ui.status, "no workers");
    await ui.screenshot("workers-none");

    const workers = ["north", "south"].map(
      (name) =>
        new Worker(name, sdk, {
          executor,
          sandbox: { mode: "off" },
          channels: { puppet: { runner: "command", command: rig.command() } },
          models: { puppet: { channel: "puppet", id: "puppet-1" } },
        }),
    );
    started.push(...workers);
    await Promise.all(workers.map((worker) => worker.start(1)));
    for (const place of ["on north", "on south"]) await ui.sees(ui.sideBar, `Building ${place}`);
    await ui.sees(ui.sideBar, "Waiting for a free worker");
    await ui.sees(ui.status, "2 workers, 2/2 slots busy");
    await ui.row("Building on north").click();
    await ui.sees(ui.terminal, "Running on the worker north.");
    await ui.screenshot("workers-terminal");
    await ui.sees(
      await ui.hoverStatus(),
      /north on \S+: 1 of 1 slot in use[^]*Waiting for a free slot: 1 session/,
    );
    await ui.screenshot("workers");

    for (const build of builds) build.release();
    for (const title of titles) await ui.sees(ui.row(title), "1 round");
    assert.deepEqual(repo.subjects().sort(), [...titles, "Start"]);
  });
});
