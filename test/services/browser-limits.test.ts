// What the browser may reach, and what is left running after it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { SHOP, shopPage } from "../../src/gates/drills/browser-sample";
import { nextSignal } from "../../src/system/signal";
import { needs } from "../support/needs";
import { processesIn } from "../support/processes";
import { writes } from "../support/scripted-agents";
import type { Shop } from "../support/shop";
import { frontPage, ONE_LOOK, teaShops } from "../support/tea-shop";

/** It never answers /slow, ignores SIGTERM, and has a watcher in a process group of its own. */
const STUBBORN = `process.on("SIGTERM", () => {});
require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1e6)", "watcher"], { detached: true });
${SHOP["server.cjs"].replace("const file", 'if (pathname === "/slow") return;\n  const file')}`;

const running = (shop: Shop) => processesIn(shop.context.home.worktrees);
const isDriving = (shop: Shop) =>
  [/server\.cjs/, /watcher/, /--type=renderer/].every((wanted) =>
    running(shop).some(({ command }) => wanted.test(command)),
  );
const isQuiet = (shop: Shop) => shop.context.store.sessions.open().length === 0;

describe("the browser's limits", function () {
  this.timeout(600_000);
  const tea = teaShops();
  before(function () {
    if (process.platform !== "linux") this.skip();
  });

  for (const mode of ["off", "required"] as const) {
    it(`leaves no server or browser after a cancel or a pass, with the sandbox ${mode}`, async function () {
      if (mode === "required") needs(this, "sandbox");
      const shop = await tea.open({ pages: ["/slow"] }, { "server.cjs": STUBBORN });
      tea.settings(shop, mode);
      const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")));
      await shop.start();
      await shop.until(() => isDriving(shop) || shop.task(id).state === "waiting");
      assert.equal(shop.task(id).reason, null, shop.task(id).detail);
      shop.do("cancel", { id });
      await shop.until(() => isQuiet(shop));
      assert.deepEqual(running(shop), []);

      tea.configure(shop, ONE_LOOK);
      shop.do("retry", { id });
      await shop.settle();
      assert.equal(shop.task(id).state, "done", shop.task(id).reason);
      assert.deepEqual(running(shop), []);
    });
  }

  it("keeps the server inside the sandbox's limits, although the browser needs Unix sockets", async function () {
    needs(this, "sandbox");
    const shop = await tea.open(ONE_LOOK);
    tea.settings(shop, "required");
    const outside = JSON.stringify(join(shop.machine.root, "outside.txt"));
    const server = `try { require("fs").writeFileSync(${outside}, "") } catch ({ code }) { console.log("write", code) }
      require("net").createServer().on("error", ({ code }) => console.log("socket", code))
        .listen("own.sock", () => console.log("socket open"));
      setImmediate(() => process.exit(3));`;
    const id = shop.add("Serve from a socket", writes({ "server.cjs": server }));
    await shop.settle();
    assert.match(shop.task(id).reason, /"browser" wants to make Unix sockets of its own/);
    assert.match(shop.task(id).detail, /write EROFS\s+socket EPERM/);
  });

  it("leaves none after the driver itself is killed", async () => {
    const shop = await tea.open({ pages: ["/slow"] }, { "server.cjs": STUBBORN });
    shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")));
    await shop.start();
    await shop.until(() => isDriving(shop));
    await shop.stop();
    const [session] = shop.context.store.sessions.open();
    const driver = running(shop).find(({ command }) => /^\S*node \S*driver\.js/.test(command));
    process.kill(driver.pid, "SIGKILL");
    while (!(await shop.context.executor.poll(session.id)))
      await nextSignal(shop.context.home.signals);
    assert.deepEqual(running(shop), []);
  });

  it("makes do with a browser that can start only as a single process", async function () {
    const shop = await tea.open({ lenses: false });
    const browserPath = join(shop.machine.root, "one-process");
    const script = `case "$*" in *--single-process*) exec '${needs(this, "chromium")}' "$@";; esac; exit 1`;
    writeFileSync(browserPath, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    tea.settings(shop, "off", { browserPath });
    const id = shop.add(
      "List the blends",
      frontPage(shopPage('<p style="width: 600px">Blends</p>')),
    );
    await shop.start();
    await shop.until(
      () => shop.turns(id).length === 2 || shop.task(id).reason || shop.task(id).commit,
    );
    assert.match(
      shop.turns(id)[1]?.prompt ?? shop.task(id).reason,
      /found 1 fault[^]*wider than a phone's/,
    );
    assert.ok(shop.task(id).pictures[0].frames.length > 0);
  });

  it("asks another host for nothing until the config allows it", async () => {
    const asked: string[] = [];
    const neighbour = createServer(({ url }, response) => {
      asked.push(url);
      response.writeHead(200, { "content-type": "image/svg+xml" }).end(SHOP["site/logo.svg"]);
    });
    await once(neighbour.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${(neighbour.address() as AddressInfo).port}`;
    try {
      const shop = await tea.open(ONE_LOOK);
      const redirect = `if (pathname === "/moved.svg") return response.writeHead(302, { location: "http://${host}/moved.svg" }).end();\n  const file`;
      const change = writes({
        "server.cjs": SHOP["server.cjs"].replace("const file", redirect),
        "site/index.html": shopPage(
          `<img src="http://${host}/tin.svg" alt="A tin"><img src="/moved.svg" alt="A pot">`,
        ),
      });
      let askedBefore: string[];
      const id = shop.add("Show the tins", (turn) => {
        if (turn.round === 2) {
          askedBefore = [...asked];
          tea.configure(shop, { ...ONE_LOOK, hosts: [host] });
        }
        return change(turn);
      });
      await shop.settle();

      assert.deepEqual(askedBefore, []);
      assert.ok(shop.turns(id)[1].prompt.includes(`${host} is not among browser.hosts`));
      assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
      assert.deepEqual([...new Set(asked)].sort(), ["/moved.svg", "/tin.svg"]);
    } finally {
      neighbour.close().closeAllConnections();
    }
  });
});
