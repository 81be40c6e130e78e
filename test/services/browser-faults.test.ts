// Faults that are easily missed, and clean pages that look like them, as the driver reports them.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Plan } from "../../src/core/browser/plan";
import { driveTree } from "../../src/drills/drive";
import { inWords, sortFaults } from "../../src/gates/browser/faults";
import { BASKET_FLOW, SHOP, SHOP_RULES, shopPage } from "../../src/gates/drills/browser-sample";
import { Git } from "../../src/git/git";
import { needs } from "../support/needs";
import { checkout, type Files, TestMachine } from "../support/machine";

const serverThat = (answers: string) => ({
  "server.cjs": SHOP["server.cjs"].replace("const file", `${answers}\n  const file`),
});
const ONE_TAB = { pages: [], flows: [BASKET_FLOW] };

describe("what the browser sees", function () {
  this.timeout(300_000);
  let machine: TestMachine;
  let browser: string;
  let count = 0;
  before(function () {
    browser = needs(this, "chromium");
    machine = new TestMachine();
  });
  after(() => machine?.remove());

  async function look(files: Files, more: Partial<Plan>) {
    const repo = machine.repo(`site-${count++}`, { ...SHOP, ...files });
    const git = new Git(repo.path, machine.env);
    const repository = { root: repo.path, gitDir: join(repo.path, ".git"), git };
    const place = { folder: machine.root, env: machine.env, dist: join(checkout, "dist") };
    const plan = { ...SHOP_RULES, start: "node server.cjs", withoutJavaScript: false, ...more };
    const tree = repo.git("rev-parse", "HEAD^{tree}");
    const result = await driveTree(place, repository, tree, { plan, browser });
    assert.ok("capture" in result, JSON.stringify(result));
    return result.capture;
  }
  const lookAt = (html: string, files = {}) =>
    look({ "site/index.html": shopPage(html), ...files }, ONE_TAB);
  const faultsIn = (capture, trunk = null) =>
    inWords(capture.scenes.flatMap((scene) => sortFaults(scene, trunk, []).fresh)).join("\n");

  it("finds text in the very colour of its background, but not text hidden on purpose", async () => {
    const capture = await lookAt(
      '<p id="lost" style="color: #161616">Small print</p><p id="skeleton" style="color: transparent">Loading</p>',
    );
    assert.match(
      faultsIn(capture),
      /^[^\n]*\(desktop, dark\).*at #lost\. The text has the colour of its background\.$/,
    );
  });

  it("finds a missing background behind a server that answers every path with its front page", async () => {
    const fallback = `if (pathname === "/hero.png") return response.writeHead(200, { "content-type": types.html }).end("<p>");`;
    const html = "<style>#intro { background: url(/hero.png) }</style>";
    assert.match(faultsIn(await lookAt(html, serverThat(fallback))), /Broken image: \/hero.png/);
  });

  it("does not let one broken image on trunk excuse another from the same service", async () => {
    const image = (name: string) => `<img src="/resized.png?of=${name}" alt="A ${name}">`;
    const files = { "site/resized.png": "not a picture" };
    const trunk = await lookAt(image("tin"), files);
    const change = await lookAt(image("tin") + image("pot"), files);
    assert.equal(faultsIn(trunk, trunk), "");
    assert.match(faultsIn(change, trunk), /Broken image: \/resized.png\?of=pot/);
  });

  it("hears the page's own error, though it is worded like the browser's", async () => {
    const capture = await lookAt(
      '<script>console.error("Failed to load resource: prices")</script>',
    );
    assert.match(faultsIn(capture), /Console error: Failed to load resource: prices/);
  });

  it("finds a blank page, and waits for one that renders late into a shadow root", async () => {
    const shell = (script: string) =>
      `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Tea</title><main id="app"></main><script>${script}</script>`;
    const late = 'setTimeout(() => app.attachShadow({ mode: "open" }).append("Tea"), 2000)';
    const capture = await look(
      { "site/blank.html": shell(""), "site/late.html": shell(late) },
      { pages: [{ path: "/blank" }, { path: "/late" }] },
    );
    assert.equal(faultsIn(capture), "On the page /blank: The page is blank.");
  });

  it("judges a page under a strict content security policy", async () => {
    const policy = `response.setHeader("content-security-policy", "script-src 'none'; require-trusted-types-for 'script'");`;
    const html = shopPage().replace(/ onclick="[^"]*"/, "");
    const capture = await look({ ...serverThat(policy), "site/index.html": html }, {});
    assert.equal(faultsIn(capture), "");
  });

  it("does not take the sign-in page for the page behind it", async () => {
    const guard = `if (pathname === "/" && !request.headers.cookie) return response.writeHead(302, { location: "/account" }).end();`;
    const { member } = SHOP_RULES.users;
    const stranger = member.map((step) => (step.value ? { ...step, value: "wrong" } : step));
    const pages = ["member", "stranger"].map((as) => ({ path: "/", as }));
    assert.equal(
      faultsIn(await look(serverThat(guard), { pages, users: { member, stranger } })),
      "On the page / as stranger: The user stranger was sent back to /account, where the sign-in starts.",
    );
  });

  it("keeps a password out of its faults and its outline", async () => {
    const form = `<label>Password <input type="password" oninput="console.error('Not ' + value); fetch('/check?' + new URLSearchParams({ value }))"></label>`;
    const [open, ...rest] = BASKET_FLOW.steps;
    const steps = [open, { do: "fill", target: "Password", value: "lapsang & milk" }, ...rest];
    const capture = await look(
      { "site/index.html": shopPage(form) },
      { pages: [], flows: [{ ...BASKET_FLOW, steps }] },
    );
    assert.match(faultsIn(capture), /Not •••[^]*check\?value=••• answered 404/);
    assert.match(capture.scenes[0].outline, /textbox "Password"/);
    assert.doesNotMatch(JSON.stringify(capture), /lapsang/);
  });
});
