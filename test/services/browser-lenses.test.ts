// The lenses as real sessions. The scripted model decodes the images in each request.
import assert from "node:assert/strict";
import { type Browser, chromium } from "playwright-core";
import { FLASH, shopPage } from "../../src/gates/drills/browser-sample";
import { needs } from "../support/needs";
import { claudeBinary, type ModelRequest, startScriptedModel } from "../support/scripted-model";
import { frontPage, teaShops } from "../support/tea-shop";

describe("a fault that shows only in mid-animation", function () {
  this.timeout(600_000);
  const tea = teaShops();
  let decoder: Browser;
  before(async function () {
    needs(this, "sandbox");
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND"];
    decoder = await chromium.launch({ executablePath: needs(this, "chromium"), args });
  });
  after(() => decoder?.close());

  /** The names of the request's images whose middle is magenta. */
  async function magentaIn({ body }: ModelRequest) {
    const blocks = body.messages.flatMap(({ content }) => content);
    const page = await decoder.newPage();
    const names: string[] = [];
    for (const [at, { type, source }] of blocks.entries()) {
      if (type !== "image") continue;
      const [red, green, blue] = await page.evaluate(async (src) => {
        const image = Object.assign(new Image(), { src });
        await image.decode();
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(image, -image.width / 2, -image.height / 2);
        return [...context.getImageData(0, 0, 1, 1).data];
      }, `data:${source.media_type};base64,${source.data}`);
      if (red > 200 && green < 80 && blue > 200) names.push(blocks[at - 1].text.trim());
    }
    await page.close();
    return names;
  }

  for (const runner of ["claude", "api"]) {
    it(`reaches each lens as an image through the ${runner} runner, in the sandbox`, async () => {
      const flashes: string[][] = [];
      const model = await startScriptedModel(async (request) => {
        const names = await magentaIn(request);
        flashes.push(names);
        const cited = request.raw.includes("Yours is motion") ? names.slice(0, 1) : [];
        const findings = cited.map((path) => ({ path, line: 0, problem: "It flashes magenta." }));
        const input = { verdict: findings.length > 0 ? "REVISE" : "APPROVED", findings };
        return runner === "api"
          ? { text: JSON.stringify(input) }
          : { tool: "StructuredOutput", input };
      });
      try {
        const shop = await tea.open();
        shop.machine.env.EYES_KEY = "made-up-key";
        const program = runner === "claude" && { path: claudeBinary };
        tea.settings(shop, "required", {
          channels: {
            puppet: { runner: "command", command: shop.agents.command },
            eyes: { runner, ...program, baseUrl: model.url, keyEnv: "EYES_KEY" },
          },
          models: {
            puppet: { channel: "puppet", id: "puppet-1" },
            eyes: { channel: "eyes", id: "claude-sonnet-4-5", price: { input: 3, output: 15 } },
          },
          routing: { small: ["puppet"], medium: ["puppet"], large: ["puppet"], review: ["eyes"] },
        });
        const id = shop.add("Make an entrance", frontPage(shopPage(FLASH)));
        await shop.start();
        await shop.until(
          () => shop.turns(id).length === 2 || shop.task(id).reason || shop.task(id).commit,
        );
        assert.equal(shop.turns(id).length, 2, shop.task(id).reason);

        assert.equal(flashes.length, 3);
        for (const names of flashes) {
          assert.ok(names.length > 0, "no image shows the flash");
          for (const name of names) assert.match(name, /^page-1-frame-\d+\.jpg$/);
        }
        assert.match(
          shop.turns(id)[1].prompt,
          /The animation-lens, on the page \/, \d+ ms into its recording.*It flashes magenta/,
        );
      } finally {
        await model.close();
      }
    });
  }
});
