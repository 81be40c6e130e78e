import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ASKS_TO_LAND, approveLandings } from "../support/mishaps";
import { gives, inTurn, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const open = shops();

const proposes = (subject: string) =>
  writes({ "cart.js": "1" }, gives({ status: "done", summary: "Did it.", subject }));

/** A check that fails unless each new subject matches. */
const linting = (pattern: string) => ({
  checks: {
    lint: `git log --format=%s "$MILLWRIGHT_BASE..HEAD" | sed -nE '/${pattern}/!s/^/bad subject: /p' | awk '{ print } END { exit NR }'`,
  },
});

const trailersOf = ({ repo }: Shop) => repo.git("log", "-1", "--format=%(trailers)").split("\n");

const SIGN_OFF = "Signed-off-by: Operator <operator@example.invalid>";

describe("a task's commit", () => {
  it("follows the history in its subject and its sign-off, and so does its revert", async () => {
    const shop = await open({ config: linting("^[a-z]+: [a-z]") });
    for (const name of ["b", "c", "d"])
      shop.repo.commit(`feat: add ${name}\n\n${SIGN_OFF}`, { [name]: name });
    const id = shop.add("Add a module", writes({ "module.js": "1" }));
    await shop.settle();
    assert.match(shop.turns(id)[0].prompt, /Its form is `type\(scope\): words`/);
    assert.equal(trailersOf(shop).at(-1), SIGN_OFF);
    shop.do("undo", { id, reason: "Not wanted.", rework: false });
    await shop.settle();
    const subjects = ["revert: add a module", "feat: add a module"];
    assert.deepEqual(shop.repo.subjects().slice(0, 2), subjects);
    assert.deepEqual([trailersOf(shop)[0], trailersOf(shop)[3]], ["Millwright-Task: 2", SIGN_OFF]);
    assert.equal(shop.turns(id).length, 1);
  });

  it("has the builder's subject, held to a commitlint config that is never run", async () => {
    const shop = await open();
    const mark = join(shop.machine.root, "ran");
    shop.repo.commit("Lint commits", {
      "commitlint.config.js": `\uFEFFrequire("fs").writeFileSync(${JSON.stringify(mark)}, "");
module.exports = { extends: ["@commitlint/config-conventional"] };`,
    });
    shop.repo.git("config", "format.signOff", "true");
    shop.add("Prices are off (closes #7)", proposes("fix(cart): Round to cents."));
    await shop.settle();
    assert.equal(trailersOf(shop)[0], "Closes: #7");
    assert.equal(shop.repo.subjects()[0], "fix(cart): round to cents");
    assert.equal(trailersOf(shop).at(-1), SIGN_OFF);
    assert.equal(existsSync(mark), false);
  });

  it("gets another subject for no round when a check refuses one, and no check is called flaky", async () => {
    const shop = await open({ config: linting("^feat: ") });
    const id = shop.add("Add a module", writes({ "module.js": "1" }));
    await shop.settle();
    assert.equal(shop.repo.subjects()[0], "feat: add a module");
    assert.deepEqual([shop.turns(id).length, shop.task(id).debts], [1, []]);
  });

  it("waits after one round for a title that the check accepts", async () => {
    const shop = await open({ config: { ...linting("^SH-"), land: { subjects: "title" } } });
    const id = shop.add("Add a module");
    await shop.settle();
    assert.match(shop.task(id).reason, /refuses the commit's subject, "Add a module"/);
    assert.match(shop.task(id).next, /millwright amend 1 --title/);
    assert.equal((await shop.cli("amend", "1", "--title", "SH-1 Add a module")).code, 0);
    await shop.settle();
    assert.deepEqual([shop.repo.subjects()[0], shop.turns(id).length], ["SH-1 Add a module", 1]);
  });

  it("goes back to a builder that proposed the refused subject", async () => {
    const shop = await open({ config: linting("^.shop") });
    for (const name of ["b", "c", "d"]) shop.repo.commit(`[${name}] Add it`, { [name]: name });
    const id = shop.add("[cart] Round", inTurn(proposes("[cart] Round"), proposes("shop: Round")));
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /Give a subject that it accepts under "subject"/);
    assert.deepEqual([shop.repo.subjects()[0], shop.task(id).debts], ["[shop] Round", []]);
  });

  it("waits for leave to sign off when only a check asks for that", async () => {
    const unsigned = `git log --format=%h --invert-grep --grep='^Signed-off-by:' "$MILLWRIGHT_BASE..HEAD"`;
    const checks = { dco: `test -z "$(${unsigned})" || { echo "no sign-off"; exit 1; }` };
    const shop = await open({ config: { checks } });
    const id = shop.add("Add a module");
    await shop.settle();
    assert.match(shop.task(id).next, /land\.signOff: true/);
    shop.configure({ checks, land: { signOff: true } });
    await shop.start();
    await shop.until(() => shop.task(id).state === "done");
    assert.deepEqual([trailersOf(shop).at(-1), shop.turns(id).length], [SIGN_OFF, 1]);
  });

  it("takes an amended title over the builder's subject, and is checked with it", async () => {
    const shop = await open({ config: ASKS_TO_LAND });
    const id = shop.add("Prices are off", proposes("Round to cents"));
    await shop.settle();
    const runs = shop.checkRuns().length;
    shop.do("amend", { id, title: "Round every price" });
    await shop.settle();
    await approveLandings(shop);
    assert.deepEqual([shop.repo.subjects()[0], shop.turns(id).length], ["Round every price", 1]);
    assert.equal(shop.checkRuns().length, runs + 1);
  });
});
