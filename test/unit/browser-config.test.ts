import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addDesignRule, addKeptFlow, readBrowserFiles } from "../../src/config/browser-files";
import { pathMatcher } from "../../src/core/paths";
import { firstConfigText } from "../../src/setup/first-config";
import { readProjectConfig } from "../../src/config/project-config";
import { detectProject } from "../../src/setup/detect";
import { allowsHost, DESIGN_RULES_FILE, KEPT_FLOWS_FILE } from "../../src/core/browser/plan";
import { BASKET_FLOW } from "../../src/gates/drills/browser-sample";
import { checkout } from "../support/machine";
import { scratchFolders } from "../support/scratch";

describe("the browser's config", () => {
  const folderWith = scratchFolders();
  const read = (text: string) =>
    readProjectConfig(folderWith({ ".millwright/config.yaml": text })).browser;
  const rulesWith = (keys: string) => read(`checks: none\nbrowser:\n  start: serve\n  ${keys}\n`);

  it("reads the manual's examples", () => {
    const manual = readFileSync(join(checkout, "docs", "browser-gate.md"), "utf8");
    const [basics, flows] = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
    assert.equal(read(`checks: none\n${basics}`).pages.at(-1).path, "/pricing");
    const rules = read(`checks: none\n${flows}`);
    assert.deepEqual(rules.pages.at(-1), { path: "/orders", as: "member" });
    assert.deepEqual(rules.users.member[1], {
      do: "fill",
      target: "Email",
      value: "member@example.com",
    });
    assert.deepEqual(
      rules.flows.map(({ name, as, width }) => [name, as, width]),
      [
        ["search", undefined, "desktop"],
        ["checkout", "member", "phone"],
      ],
    );
  });

  it("keeps a value as it was typed", () => {
    const { flows } = rulesWith(
      "flows: { a: [goto: /, fill: { Zip: 02134, Price: 1.50 }, see: 404] }",
    );
    assert.deepEqual(
      flows[0].steps.map(({ target, value }) => value ?? target),
      ["/", "02134", "1.50", "404"],
    );
  });

  const refusals = {
    "pages: [https://example.com/]": /expected a path in the application/,
    "pages: [//example.com]": /expected a path in the application/,
    "pages: [/a, /a]": /is listed twice/,
    "pages: []": /name a page or a flow/,
    "pages: [{ path: /, as: admin }]": /"admin" is not one of browser.users/,
    "flows: { a: [goto: /, click: Buy] }": /needs an expectation/,
    "flows: { a: [see: Tea] }": /starts with "goto"/,
    "flows: { a: [goto: /, clik: Buy] }": /Did you mean "click"/,
    "flows: { a: [goto: /, { click: Buy, see: Tea }] }": /expected one of goto, click/,
    "flows: { a: [goto: /, fill: Tea, see: Tea] }": /each field with its value/,
    "hosts: [https://cdn.example.com]": /expected a host such as/,
  };
  for (const [keys, cause] of Object.entries(refusals)) {
    it(`refuses ${keys}, with its line`, () =>
      assert.throws(() => rulesWith(keys), new RegExp(`config.yaml:4: .*${cause.source}`)));
  }

  it("allows a host only by its name and port", () => {
    const allows = (host: string, port: number) =>
      allowsHost(["cdn.example.com", "*.example.org", "localhost:4000"], host, port);
    assert.ok(
      allows("cdn.example.com", 443) && allows("a.example.org", 80) && allows("localhost", 4000),
    );
    assert.ok(
      !allows("cdn.example.com", 22) && !allows("badexample.org", 443) && !allows("localhost", 80),
    );
  });

  it("adds a flow beside those that are kept, and loses no comment", () => {
    const rules = rulesWith("pages: [/]");
    const root = folderWith({ [KEPT_FLOWS_FILE]: "# Ours\nbasket: [goto: /, see: Tea] # first\n" });
    const steps = [
      ...BASKET_FLOW.steps,
      { do: "fill", target: "Zip: #1", value: "02134" } as const,
    ];
    assert.equal(addKeptFlow(root, rules, { ...BASKET_FLOW, steps }), "basket 2");
    assert.deepEqual(readBrowserFiles(root, rules).keptFlows[1].steps, steps);
    assert.match(readFileSync(join(root, KEPT_FLOWS_FILE), "utf8"), /# Ours[^]*# first/);
  });

  it("adds a design rule once, on a line of its own", () => {
    const root = folderWith({ [DESIGN_RULES_FILE]: "No gradients." });
    for (const rule of ["One\naccent.", "One accent."]) addDesignRule(root, rule);
    const { designRules } = readBrowserFiles(root, rulesWith("pages: [/]"));
    assert.equal(designRules, "No gradients.\n- One accent.");
  });

  const servers = [
    [{ dev: "vite" }, "package-lock.json", "npm run dev -- --port $PORT --strictPort"],
    [{ dev: "next dev --turbopack" }, "pnpm-lock.yaml", "pnpm run dev --port $PORT"],
    [{ start: "tsc && NODE_ENV=dev ng serve" }, "yarn.lock", "yarn run start --port $PORT"],
    [{ start: "react-scripts start" }, "package-lock.json", "npm run start"],
    [{ dev: "vitest", serve: "vite build --watch" }, "package-lock.json", undefined],
  ] as const;
  for (const [scripts, lockFile, start] of servers) {
    it(`is first written with ${start ?? "no server"} for ${JSON.stringify(scripts)}`, () => {
      const manifest = JSON.stringify({ scripts: { test: "vitest", ...scripts } });
      const root = folderWith({ "package.json": manifest, [lockFile]: "", "src/a.js": "" });
      const rules = read(firstConfigText("main", detectProject(root, { PATH: "" }), []));
      assert.deepEqual([rules?.start, rules?.paths[0]], [start, start && "src"]);
    });
  }

  it("is first written to take in views that lie outside today's folders", () => {
    const manifest = JSON.stringify({ scripts: { test: "vitest", dev: "nuxt dev" } });
    const root = folderWith({ "package.json": manifest, "package-lock.json": "" });
    const { paths } = read(firstConfigText("main", detectProject(root, { PATH: "" }), []));
    const files = ["app.vue", "layouts/default.vue", "ui/Card.tsx", "server/api/tea.ts"];
    assert.deepEqual(files.map(pathMatcher(paths)), [true, true, true, false]);
  });
});
