import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { approve, done, gives, inTurn, revise, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { type Shop, shops } from "../support/shop";

const PHRASE = "plum-walnut-teapot";
const SHARED = "pear-cashew-saucer";
const KEY = "quince-hazel-kettle";

describe("a secret whose value is known", () => {
  const open = shops();

  async function shopWithSecrets(config = {}) {
    const shop = await open({
      files: { ".gitignore": ".env\n", ".env.example": `DEV_KEY=${SHARED}\n`, "a.txt": "one\n" },
      config: { copy: [".env"], ...config },
      settings: { forges: { "forge.example": { kind: "gitea", tokenEnv: "FORGE_TOKEN" } } },
    });
    shop.machine.env.FORGE_TOKEN = KEY;
    writeFiles(shop.repo.path, {
      ".env": `NODE_ENV=development\nSHOP_PHRASE=${PHRASE}\nDEV_KEY=${SHARED}\n`,
    });
    return shop;
  }

  function assertKeptNowhere(shop: Shop) {
    const { state, sessions } = shop.context.home;
    const grep = spawnSync("grep", ["-rl", "-e", PHRASE, "-e", KEY, state, sessions]);
    const prompts = shop.agents.turns.map(({ prompt, env }) => prompt + JSON.stringify(env));
    const said = [shop.repo.git("log", "-p", "main", "millwright/work"), ...prompts].join();
    assert.equal(grep.stdout.toString(), "");
    assert.doesNotMatch(said, new RegExp(`${PHRASE}|${KEY}`));
  }

  it("stops a diff and then a report, past every permission and in a workflow with no gates", async () => {
    const shop = await shopWithSecrets({ leaks: { ignore: ["b.txt"] } });
    writeFiles(shop.repo.path, {
      ".millwright/workflows/bare.yaml":
        "description: Bare\nphases:\n  build: { role: builder, then: land }\n",
    });
    const notes = [
      { title: "The phrase", happened: PHRASE, why: "", instead: "", source: "a.txt" },
    ];
    const telling = { status: "done", summary: "Did it.", notVerified: [`${KEY} works`], notes };
    const rounds = inTurn(
      writes({ "b.txt": `${PHRASE}\n${KEY}\n` }),
      writes({ "b.txt": `development ${SHARED}\n` }, gives(telling)),
      () => done("Reads it from the environment."),
    );
    const id = shop.add("Add b", rounds, { workflow: "bare", allow: ["leak:*"] });
    await shop.settle();

    assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    const [, second, third] = shop.turns(id);
    assert.match(second.prompt, /FORGE_TOKEN at b\.txt:2, .*SHOP_PHRASE in \.env at b\.txt:1/);
    assert.match(third.prompt, /taken out of your report, under "notVerified", "notes"/);
    assert.doesNotMatch(shop.repo.git("log", "main"), /\[secret\]/);
    assertKeptNowhere(shop);
  });

  it("is taken out of a check's output, a finding and the operator's words, and refuses a note", async () => {
    const shop = await shopWithSecrets({ checks: { test: "cat .env; ! grep -q BROKEN a.txt" } });
    const rounds = ["BROKEN\n", "two\n", "three\n"].map((text) => writes({ "a.txt": text }));
    const id = shop.add("Edit a", inTurn(...rounds), {
      body: `The token is ${KEY}.`,
      review: inTurn(() => revise(`It should not need ${PHRASE}.`), approve),
    });
    await shop.settle();

    assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    const [, second, third] = shop.turns(id);
    assert.match(second.prompt, /NODE_ENV=development\nSHOP_PHRASE=\[secret\]\nDEV_KEY=pear/);
    assert.match(third.prompt, /It should not need \[secret\]/);
    const note = { text: `The phrase is ${PHRASE}` };
    assert.throws(() => shop.do("dropNote", note), /looks like a secret/);
    assertKeptNowhere(shop);

    // Once it is committed, it is no secret.
    writeFiles(shop.repo.path, { ".env.example": `SHOP_PHRASE=${PHRASE}\n` });
    shop.repo.git("commit", "-m", "Share the phrase", ".env.example");
    await shop.stop();
    assert.match(shop.do("dropNote", note).said, /It is in inbox/);
  });
});
