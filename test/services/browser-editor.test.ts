import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { BASKET_FLOW, FLASH, SHOP, shopPage } from "../../src/gates/drills/browser-sample";
import { useScriptedEditor } from "../editor/scripted-editor";
import { needs } from "../support/needs";
import { done, gives } from "../support/scripted-agents";
import { frontPage, objectsTo, TEA_BROWSER } from "../support/tea-shop";

const TITLE = "Announce the spring harvest";
const MARKUP = "The banner <img src=x> arrives with a flash.";
const BANNER = `<style>@keyframes slide { from { translate: 0 120px; opacity: 0 } }</style>
<p style="background: #2a6f57; color: #fff; padding: 1.5rem; animation: slide 0.8s">The spring harvest is in.</p>`;

describe("a visual change in the packaged extension", function () {
  this.timeout(600_000);
  const rig = useScriptedEditor();

  it("shows its pictures and plays its recording on the task's page and the scorecard", async function () {
    rig.settings({ browserPath: needs(this, "chromium") });
    const repo = rig.project("tea", { checks: { test: "true" }, browser: TEA_BROWSER }, SHOP);
    const criteria = [{ id: 1, met: true, evidence: { check: "test" } }];
    rig.script(TITLE, frontPage(shopPage(BANNER + FLASH), done("A banner slides in.")), {
      qa: () => gives({ summary: "It tries the basket.", flows: [BASKET_FLOW] }),
      "animation-lens": ({ env }) => {
        const frames = readdirSync(env.MILLWRIGHT_IMAGES).filter((name) => name.includes("frame"));
        return objectsTo(frames[1], MARKUP, "style");
      },
      reviewer: () => gives({ verdict: "APPROVED", findings: [], criteria }),
    });
    await rig.cli(repo, "add", TITLE, "--criterion", "The basket still counts what is added");
    const ui = await rig.show(repo);
    await ui.row(TITLE).filter({ hasText: "1 round" }).waitFor({ timeout: 400_000 });
    await ui.closePanel();
    await ui.run("Notifications: Clear All Notifications");

    const page = ui.frontPage;
    const widthOf = (alt: string) =>
      page
        .getByAltText(alt, { exact: true })
        .evaluate((image: HTMLImageElement) => image.decode().then(() => image.naturalWidth));
    await ui.run("Millwright: Show Task");
    await ui.answer(/Choose a task/, TITLE);
    const pictures = page.getByRole("region", { name: "Pictures" });
    const stills = () => Promise.all(["Before the change", "After the change"].map(widthOf));
    await ui.sees(pictures, MARKUP);
    assert.deepEqual(await stills(), [1280, 1280]);
    await pictures.getByLabel("Width and theme").selectOption("Phone, dark");
    assert.deepEqual(await stills(), [390, 390]);
    await pictures.scrollIntoViewIfNeeded();
    await ui.screenshot("browser-task-page");

    await ui.run("View: Close All Editors");
    await ui.run("Millwright: Show Scorecard");
    await ui.sees(pictures, MARKUP);
    assert.deepEqual(await stills(), [1280, 1280]);
    const slider = pictures.getByRole("slider");
    await pictures.locator(".strip button").first().click();
    assert.equal(await slider.inputValue(), "0");
    await pictures.getByRole("button", { name: "Play" }).click();
    await slider.evaluate(async (input: HTMLInputElement) => {
      while (input.value !== input.max) await new Promise(requestAnimationFrame);
    });
    await ui.photographThemes("browser-scorecard");
    await pictures.getByLabel("Width and theme").selectOption({ index: 3 });
    await pictures.getByAltText("After the change").evaluate(async (image: HTMLImageElement) => {
      while (image.naturalWidth !== 390) await new Promise(requestAnimationFrame);
    });
    await ui.screenshot("browser-scorecard-phone");

    const offers = page.getByRole("region", { name: "Worth keeping" });
    await offers.getByLabel("Flow from #1").fill("add one tin");
    await offers.getByRole("button", { name: "Keep" }).click();
    await offers.waitFor({ state: "detached" });
    assert.match(repo.read(".millwright/flows.yaml"), /^add one tin:[^]*click: Add to basket/);
  });
});
