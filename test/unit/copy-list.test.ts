import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { copyList } from "../../src/git/copy-list";
import { Git } from "../../src/git/git";
import { secretsFrom } from "../../src/sessions/secrets/known";
import { TestMachine } from "../support/machine";

describe("globs in copy", () => {
  const SECRET = "made-up-9f3kQ7vLx2Zr8TbW";
  let machine: TestMachine;
  let repository;
  before(() => {
    machine = new TestMachine();
    const repo = machine.repo("shop", { ".env.example": "", "apps/web/index.js": "" });
    const loose = ".env .ENV.local .env.production app/[id]/.env node_modules/a/.env certs/a/b.pem";
    repo.write(Object.fromEntries(loose.split(" ").map((path) => [path, ""])));
    repo.write({ "apps/web/.env": `API_TOKEN=${SECRET}\n` });
    machine.repo("shop/nested", { ".env": "" });
    symlinkSync(machine.repo("outside", { ".env": "" }).path, join(repo.path, "link"));
    const git = new Git(repo.path, machine.env);
    repository = { git, root: repo.path, gitDir: join(repo.path, ".git") };
  });
  after(() => machine.remove());

  const cases = {
    ".env* !.env.production": ".ENV.local .env",
    "**/.env": ".env app/[id]/.env apps/web/.env",
    "app/[id]/.env cert?": "app/[id]/.env certs/a/b.pem",
    "{apps/web,nowhere}/.env node_modules/**/.env": "apps/web/.env node_modules/a/.env",
    "{..,x}/outside/.env */config": "",
  };
  for (const [entries, expected] of Object.entries(cases)) {
    it(`finds ${entries}`, async () => {
      const { files } = await copyList(repository, entries.split(" "));
      assert.equal(files.sort().join(" "), expected);
    });
  }

  it("names the entries that bring nothing", async () => {
    const entries = [".env*", "*.key", "absent", "*.example", "!other"];
    assert.deepEqual((await copyList(repository, entries)).unmatched, entries.slice(1, 4));
  });

  it("knows the secrets in what a glob brings", () => {
    const none = { env: {}, storedKeys: new Map(), settings: undefined, setupSecrets: {} };
    const known = secretsFrom({ ...none, repository, copy: ["**/.env"], trunk: ["main"] });
    assert.ok(known.some(({ value }) => value === SECRET));
  });
});
