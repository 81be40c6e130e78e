import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import {
  isReachedDirectly,
  proxyIn,
  proxyWithoutLogins,
  withProxyLogins,
} from "../../src/sessions/access/upstream-proxy";
import { needs } from "../support/needs";
import { everythingStored } from "./probes";
import { eachInSessionFolder, outcome, type SessionFolder, shell } from "./session-folder";

describe("a machine behind a proxy", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  async function serve(address: string, listener: RequestListener) {
    const server = createServer(listener);
    await once(server.listen(0, address), "listening");
    shop.onClose(() => server.close().closeAllConnections());
    return `${address}:${(server.address() as AddressInfo).port}`;
  }

  it("reaches granted hosts through it or by NO_PROXY, and shows no command its login", async function () {
    needs(this, "sandbox");
    // Loopback is always reached directly, so the test's server listens on another address of this machine.
    const addresses = Object.values(networkInterfaces()).flat();
    const own = addresses.find((one) => one?.family === "IPv4" && !one.internal)?.address;
    if (process.platform !== "linux" || !own) return this.skip();
    const password = "made-up-Zq81xLp4Vt";
    const proxy = await serve("127.0.0.1", ({ headers }, response) => {
      const isKnown = headers["proxy-authorization"] === `Basic ${btoa(`ada:${password}`)}`;
      response.end(isKnown ? "by proxy" : "no login");
    });
    const server = await serve(own, (_request, response) => response.end("directly"));
    const repositorys = await serve("127.0.0.1", (_request, response) => response.end("diverted"));

    async function fetched(noProxy: string) {
      const host = { http_proxy: `ada:${password}@${proxy}`, no_proxy: noProxy };
      const sandbox = shop.confinement({ hosts: [own!], proxy: proxyWithoutLogins(host) });
      const id = await shop.start(shell(`env > seen; curl -sS http://${server}`), {
        sandbox,
        env: { HTTP_PROXY: `http://${repositorys}` },
        secrets: withProxyLogins({}, { sandbox }, host),
      });
      const { tail } = outcome(await shop.ending(id), "exited");
      assert.ok(!`${shop.read("seen")}${everythingStored(shop, id)}`.includes(password));
      return tail;
    }
    assert.equal(await fetched(".example.invalid"), "by proxy");
    assert.equal(await fetched(`.example.invalid ${own}/32`), "directly");
  });

  it("reads NO_PROXY for the browser as the sandbox does", () => {
    const proxy = proxyIn({ NO_PROXY: "*.A.test, b.test:8080", no_proxy: "10.0.0.0/8,x/y" });
    const hosts = ["x.a.test", "b.test", "10.1.2.3", "ab.test", "11.0.0.1"];
    assert.deepEqual(
      hosts.filter((host) => isReachedDirectly(proxy, host)),
      hosts.slice(0, 3),
    );
  });
});
