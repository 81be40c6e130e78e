import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import * as z from "zod";
import { Api } from "../../src/forge/api";
import { forgeKinds } from "../../src/forge/kinds";

describe("requests to a forge", () => {
  it("go in the order asked, with a gap between writes, even after one has failed", async () => {
    const seen: string[] = [];
    const server = createServer(({ method, url }, reply) => {
      seen.push(`${method} ${url}`);
      reply.writeHead(url === "/refused" ? 422 : 200).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const apiUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const api = new Api({ host: "forge", apiUrl, token: "made-up", headers: {}, writeGapMs: 200 });
    const startMs = Date.now();
    const results = await Promise.allSettled([
      api.send(z.unknown(), "POST", "/refused", {}),
      api.send(z.unknown(), "PUT", "/second", {}),
      api.get(z.unknown(), "/third"),
    ]);
    server.close();
    assert.ok(Date.now() - startMs >= 200);
    assert.deepEqual(seen, ["POST /refused", "PUT /second", "GET /third"]);
    assert.deepEqual(
      results.map(({ status }) => status),
      ["rejected", "fulfilled", "fulfilled"],
    );
  });
});

describe("the editor's sign-in to a forge", () => {
  const providerFor = (kind, url) =>
    forgeKinds[kind].editorSignIn?.(url, () => "https://Git.acme.test/")?.provider;

  it("is offered only for the server that issues its token", () => {
    assert.equal(providerFor("github", "https://github.com"), "github");
    assert.equal(providerFor("github", "https://git.acme.test"), "github-enterprise");
    assert.equal(providerFor("github", "https://git.other.test"), undefined);
    assert.equal(providerFor("gitea", "https://git.acme.test"), undefined);
  });
});
