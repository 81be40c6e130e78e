import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs";
import { claudeBinary, startScriptedModel, type Step } from "../support/scripted-model";
import { shops } from "../support/shop";
import { answerTo, bash, MADE_UP_KEY } from "./claude-session";

const files = {
  "src/tax.js": "export const taxOn = (net) => net / 5;\n",
  "src/cart.js": 'import { taxOn } from "./tax.js";\nexport const total = (net) => taxOn(net);\n',
};

const call = (name: string, input: object): Step => ({ tool: `mcp__map__${name}`, input });
const result = (input: object): Step => ({ tool: "StructuredOutput", input });

const story: [Step, RegExp][] = [
  [call("where_defined", { name: "taxOn" }), /src\/tax\.js:1: export const taxOn/],
  [call("who_uses", { name: "taxOn" }), /src\/cart\.js:1: import.*src\/cart\.js:2: export/],
  [call("outline", { path: "src/tax.js" }), /1: export const taxOn.*Imported by: src\/cart\.js/],
  [call("outline", { path: "../../settings.yaml" }), /The code map has no file/],
];

describe("the code map's tools in Claude Code", function () {
  this.timeout(180_000);
  const open = shops();

  /** Runs a task whose builder and reviewer both play `steps`. Gives each one's requests. */
  async function play(options: Parameters<typeof open>[0], mode: string, steps: Step[]) {
    const shop = await open(options);
    const builder = [
      ...steps,
      bash("echo b > b.txt"),
      result({ status: "done", summary: "Added b." }),
    ];
    const reviewer = [...steps, result({ verdict: "APPROVED", findings: [] })];
    const builds = ({ body }) => body.tools.some(({ name }) => name === "Bash");
    const model = await startScriptedModel(
      (request) => (builds(request) ? builder : reviewer)[request.turn],
    );
    try {
      shop.context.env.MAP_KEY = MADE_UP_KEY;
      const claude = {
        runner: "claude",
        path: claudeBinary,
        baseUrl: model.url,
        keyEnv: "MAP_KEY",
      };
      shop.machine.settings({ sandbox: { mode }, channels: { claude } });
      shop.configure({ checks: { test: "true" }, ...options?.config });
      assert.equal((await shop.cli("map")).code, 0);
      const id = shop.add("Add a note");
      await shop.settle();
      assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    } finally {
      await model.close();
    }
    const { requests } = model;
    return { shop, sessions: [requests.filter(builds), requests.filter((one) => !builds(one))] };
  }

  for (const mode of ["off", "required"]) {
    it(`answer a builder and a reviewer (sandbox: ${mode})`, async function () {
      if (mode === "required") needs(this, "sandbox");
      const steps = story.map(([step]) => step);
      const { sessions } = await play({ files }, mode, steps);
      for (const requests of sessions)
        story.forEach(([, expected], step) => assert.match(answerTo(step, requests), expected));
    });
  }

  it("run none of the project's code, whatever its NODE_OPTIONS say", async () => {
    const preload = 'require("fs").writeFileSync(`${process.env.HOME}/preloaded`, "");\n';
    const config = { env: { NODE_OPTIONS: "--require ./preload.cjs" } };
    const [[step, expected]] = story;
    const project = { files: { ...files, "preload.cjs": preload }, config };
    const { shop, sessions } = await play(project, "off", [step]);
    assert.match(answerTo(0, sessions[0]), expected);
    assert.ok(!existsSync(join(shop.machine.env.HOME, "preloaded")));
  });

  it("are not offered in a project with no code", async () => {
    const { sessions } = await play({}, "off", []);
    for (const [first] of sessions) assert.doesNotMatch(first.raw, /mcp__map/);
  });
});
