// The browser's gates in a real engine, from a task to what its operator keeps.
import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openProject } from "../../src/engine/state/project-context";
import { browserFilesOf } from "../../src/engine/work/submission";
import { BASKET_FLOW, SHOP, shopPage } from "../../src/gates/drills/browser-sample";
import { approve, gives, inTurn } from "../support/scripted-agents";
import type { Shop } from "../support/shop";
import { frontPage, ONE_LOOK, teaShops } from "../support/tea-shop";

const FAINT = '<p style="color: #777; background: #888">Small print</p>';
const LENSES = ["visual-lens", "animation-lens", "craft-lens"];

const suggestions = async (shop: Shop) =>
  JSON.parse((await shop.cli("suggestions", "--json")).stdout);
const outcomes = (shop: Shop, id: number, gate: string) =>
  shop.context.store.gateResults
    .ofTask(id)
    .flatMap((record) => (record.gate === gate ? record.outcome : []));

describe("a visual change", function () {
  this.timeout(600_000);
  const tea = teaShops();

  it("goes back for its own fault before any model looks, and lands with trunk's as a debt", async () => {
    const shop = await tea.open({}, { "site/index.html": shopPage(FAINT) });
    const build = inTurn(
      frontPage(shopPage(`${FAINT}<script>console.error("No stock")</script>`)),
      frontPage(shopPage(`${FAINT}<p>Free postage.</p>`)),
    );
    const seen: string[][] = [];
    const lens = ({ env }) => seen.push(readdirSync(env.MILLWRIGHT_IMAGES)) && approve();
    const roles = Object.fromEntries(LENSES.map((name) => [name, lens]));
    const id = shop.add("Mention postage", build, { roles });
    const notes = shop.add("Take notes");
    await shop.settle();

    const task = JSON.parse((await shop.cli("show", String(id), "--json")).stdout);
    assert.deepEqual([task.state, task.rounds], ["done", 2], task.reason);
    assert.match(shop.turns(id)[1].prompt, /On the page \/: Console error: No stock/);
    assert.doesNotMatch(shop.turns(id)[1].prompt, /color-contrast/);
    const looks = shop.agents.turns.filter((turn) => turn.task === id && turn.role !== "builder");
    assert.deepEqual(
      looks.map(({ role, round }) => [role, round]),
      [...LENSES, "reviewer"].map((role) => [role, 2]),
    );
    for (const names of seen) {
      const wanted = ["before-page-1-phone-light", "page-1-desktop-dark", "page-1-frame-01"];
      assert.ok(
        wanted.every((name) => names.includes(`${name}.jpg`)),
        names.join(),
      );
    }
    assert.match((await shop.cli("debts")).stdout, /color-contrast/);

    const [{ title, looksDifferent, stills }] = task.pictures;
    assert.deepEqual([title, looksDifferent, stills.length], ["The page /", true, 4]);
    assert.ok(stills.every(({ before, after }) => existsSync(before) && existsSync(after)));
    assert.deepEqual(outcomes(shop, notes, "browser"), ["skipped"]);
    assert.deepEqual(JSON.parse((await shop.cli("scorecard", "--json")).stdout).pictured, [id]);
  });

  it("offers a QA flow that passed, which once kept stops a later change that breaks it", async () => {
    const shop = await tea.open(ONE_LOOK);
    const criteria = [{ id: 1, met: true, evidence: { check: "test" } }];
    const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")), {
      criteria: ["The basket counts what is added"],
      review: () => gives({ verdict: "APPROVED", findings: [], criteria }),
      roles: { qa: () => gives({ summary: "It tries the basket.", flows: [BASKET_FLOW] }) },
    });
    await shop.settle();
    assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    assert.match(shop.turns(id, "qa")[0].prompt, /button "Add to basket"/);

    const [offer] = await suggestions(shop);
    assert.deepEqual([offer.kind, offer.text, offer.task], ["flow", "basket", id]);
    const kept = await shop.cli("suggestions", "keep", String(offer.id));
    assert.match(kept.stdout, /Kept as "basket"/);
    assert.deepEqual(await suggestions(shop), []);

    const later = shop.add("Tidy the button", frontPage(shopPage("", "void 0")));
    await shop.start();
    await shop.until(() => shop.turns(later).length === 2 || shop.task(later).state === "done");
    assert.match(shop.turns(later)[1].prompt, /the flow "basket".*see "1 in the basket", failed/);

    const { said } = shop.do("undo", { id, reason: "No basket after all.", rework: false });
    assert.match(said, /The kept flow "basket" no longer runs/);
    const keptFlows = () => browserFilesOf(openProject(shop.context, shop.projectId)).keptFlows;
    assert.deepEqual(keptFlows(), []);
    shop.repo.write({ ".millwright/flows.yaml": "basket: [goto: /, see: tea]\n" });
    assert.equal(keptFlows().length, 1);
  });

  it("pays no lens twice when a later one is cut short, and leaves no orders behind", async () => {
    const shop = await tea.open({ ...ONE_LOOK, lenses: true });
    const limited = { result: { rateLimitedUntil: "2001-01-01T00:00:00Z", costUsd: 0 } };
    const stumbles = inTurn(() => limited, approve);
    const roles = { "visual-lens": approve, "animation-lens": approve, "craft-lens": stumbles };
    const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")), { roles });
    await shop.start();
    await shop.until(() => shop.task(id).state === "done");
    assert.deepEqual(
      LENSES.map((lens) => shop.turns(id, lens).length),
      [1, 1, 2],
    );
    const drives = shop.context.store.sessions.ofTask(id).filter(({ key }) => /browser/.test(key));
    assert.equal(drives.length, 2);
    const files = readdirSync(shop.context.home.root, { recursive: true, encoding: "utf8" });
    assert.deepEqual(
      files.filter((path) => /-browser\/orders\/./.test(path)),
      [],
    );
  });

  it("proposes a design rule after a veto and a rejection, and shows a kept one to the lenses", async () => {
    const shop = await tea.open();
    tea.configure(shop, { ...ONE_LOOK, lenses: true }, { land: { approval: "ask" } });
    const decisions = [{ question: "How loud?", choice: "Capitals." }];
    const build = inTurn(
      frontPage(shopPage("<p>SALE</p>"), gives({ status: "done", summary: "Shouts.", decisions })),
      frontPage(shopPage("<p>Sale</p>")),
    );
    const id = shop.add("Announce the sale", build);
    await shop.settle();
    const ballot = (colour: string) => shop.ballots().find((one) => one.colour === colour).id;

    const { said } = shop.do("veto", { ballot: ballot("yellow"), reason: "No words in capitals." });
    assert.match(said, /millwright suggestions keep 1/);
    assert.equal((await shop.cli("suggestions", "keep", "1")).code, 0);
    assert.equal(
      shop.repo.read(".millwright/design-rules.md"),
      "# Design rules\n\n- No words in capitals.\n",
    );
    await shop.settle();
    for (const lens of LENSES) {
      const told = shop
        .turns(id, lens)
        .map(({ prompt }) => /design rules\s+`+[^`]*No words in capitals/.test(prompt));
      assert.deepEqual(told, [false, true]);
    }

    shop.do("vote", { ballot: ballot("red"), option: "reject" });
    const [offer] = await suggestions(shop);
    assert.match(offer.text, /Avoid the look of "Announce the sale"/);
    assert.equal((await shop.cli("suggestions", "drop", String(offer.id))).code, 0);
    const again = await shop.cli("suggestions", "keep", String(offer.id));
    assert.deepEqual([again.code, await suggestions(shop)], [1, []]);
    assert.match(again.stderr, /no open suggestion 2\.\nNext: /);
  });

  it("waits with a next step while there is no browser that starts, and then goes on", async () => {
    const shop = await tea.open(ONE_LOOK);
    tea.settings(shop, "off", { browserPath: "no-such-browser" });
    const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")));
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.repo.subjects()], ["waiting", ["Start"]]);
    assert.match(shop.task(id).reason, /no-such-browser was not found/);
    assert.match(shop.task(id).next, /Install Chrome, Edge or Chromium.*browserPath/);
    const doctor = await shop.cli("doctor");
    assert.equal(doctor.code, 1);
    assert.match(doctor.stdout, /browser.*no-such-browser was not found/);

    tea.settings(shop, "off", { browserPath: "false" });
    shop.do("retry", { id });
    await shop.settle();
    assert.match(shop.task(id).reason, /The browser would not start/);

    // This agent knows only the builder and the reviewer.
    for (const lens of LENSES) shop.agents.cast[lens] = () => ({ exitCode: 1 });
    tea.configure(shop, { ...ONE_LOOK, lenses: true });
    tea.settings(shop, "off");
    shop.do("retry", { id });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
    assert.match((await shop.cli("scorecard")).stdout, /No lens judged the pictures/);
  });

  it("looks again on a retry, once what the application needs is back", async () => {
    const shop = await tea.open();
    const database = join(shop.machine.root, "database");
    const outage = `if (!existsSync(${JSON.stringify(database)})) return response.writeHead(503).end("Down");\n  const file`;
    shop.repo.commit("Need a database", {
      "server.cjs": SHOP["server.cjs"].replace("const file", outage),
    });
    tea.configure(shop, ONE_LOOK);
    const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")));
    await shop.settle();
    assert.match(shop.task(id).reason, /No page or flow works, even on trunk/);

    writeFileSync(database, "");
    shop.do("retry", { id });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("sends no builder after a broken flows file, or an application that trunk cannot start", async () => {
    const shop = await tea.open({ start: "node missing.cjs" });
    shop.repo.write({ ".millwright/flows.yaml": "basket: [goto: /, clik: Add]\n" });
    const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")));
    await shop.settle();
    assert.match(shop.task(id).reason, /flows\.yaml:1: .*Did you mean "click"/);
    assert.match((await shop.cli("doctor")).stdout, /flows\.yaml:1: /);

    shop.repo.write({ ".millwright/flows.yaml": null });
    await shop.until(() => /even on trunk/.test(shop.task(id).reason));
    const { state, reason, next, detail } = shop.task(id);
    assert.deepEqual([state, shop.turns(id).length], ["waiting", 1]);
    assert.match(reason, /does not run, even on trunk.*"node missing.cjs" ended/);
    assert.match(next, /browser\.start/);
    assert.match(detail, /Cannot find module/);
  });
});
