// What only Gitea has. The contract that it shares with GitHub is in forge-contract.test.ts.
import assert from "node:assert/strict";
import { forgeAt } from "../../src/forge/clients";
import { startGitea } from "../support/forges/gitea";
import { needs } from "../support/needs";

describe("who may write on Gitea", function () {
  this.timeout(240_000);
  let host: Awaited<ReturnType<typeof startGitea>>;
  before(async function () {
    host = await startGitea(needs(this, "gitea"));
  });
  after(() => host?.stop());

  function writers(asker: string, path: string) {
    const [owner, name] = path.split("/");
    const url = `http://127.0.0.1:${host.port}`;
    const account = { kind: host.kind, host: "gitea", url, token: host.tokens[asker] };
    const forge = forgeAt(account, { owner, name });
    return Promise.all(["owner", "writer", "reader"].map((user) => forge.canWrite(user)));
  }

  it("is told to any writer of a person's repository", async () => {
    const { path } = await host.create();
    await host.call("owner", "PUT", `/repos/${path}/collaborators/reader`, { permission: "read" });
    assert.deepEqual(await writers("writer", path), [true, true, false]);
  });

  it("leaves out an organisation's readers, and is not guessed for a token that cannot ask", async () => {
    const as = (method: string, path: string, body?: object) =>
      host.call("owner", method, path, body);
    await as("POST", "/orgs", { username: "acme" });
    await as("POST", "/orgs/acme/repos", { name: "shop" });
    for (const [name, permission] of Object.entries({ writer: "write", reader: "read" })) {
      const units_map = { "repo.code": permission, "repo.pulls": permission };
      const team = { name, permission, units_map, includes_all_repositories: true };
      const { id } = await as("POST", "/orgs/acme/teams", team);
      await as("PUT", `/teams/${id}/members/${name}`);
    }
    assert.deepEqual(await writers("owner", "acme/shop"), [true, true, false]);
    await assert.rejects(writers("writer", "acme/shop"), /does not tell this token/);
  });
});
