import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BotApi, TOKEN } from "../support/bot-api";
import { messageFrom, pressOf } from "../support/phone";
import { useScriptedEditor } from "./scripted-editor";

describe("Telegram, from the packaged extension", function () {
  this.timeout(240_000);
  const rig = useScriptedEditor();
  const api = new BotApi();
  before(() => api.start());
  after(() => api.close());

  async function shown(text: RegExp) {
    const find = () => api.shown.find((one) => text.test(one.text));
    while (!find()) await once(api, "change");
    return find();
  }

  it("takes the token, pairs a phone, and lands a change at the press of its button", async () => {
    rig.settings({ telegram: { tokenStored: true, apiRoot: api.url } });
    const repo = rig.project("shop", { land: { approval: "ask" } });
    const ui = await rig.show(repo);
    await ui.run("Millwright: Pair Telegram");
    await ui.answer(/Paste the bot's token/, TOKEN);
    const dialog = ui.page.locator(".monaco-dialog-box");
    await ui.sees(dialog, /Send it to @mill_bot/);
    const [code] = /[A-Z\d]{5}-[A-Z\d]{5}/.exec(await dialog.innerText());
    await ui.screenshot("telegram-code");
    await dialog.getByRole("button", { name: "Copy Code" }).click();
    await ui.sees(ui.toasts, `Waiting for the code ${code}`);
    api.push(messageFrom(api, { text: `/start ${code}` }));
    await ui.sees(ui.toasts, "Telegram is paired with @owner.");
    await ui.run("Millwright: Show Telegram Status");
    await ui.sees(ui.toasts, "@mill_bot is paired with @owner. The engine is listening.");

    api.push(messageFrom(api, { text: "/add Paint the front door" }));
    const ballot = await shown(/^🔴 shop #1/);
    await ui.sees(ui.sideBar, "Needs you");
    await ui.screenshot("telegram-paired");
    api.push(pressOf(ballot, /Land/));
    await shown(/^✅ shop #1/);
    assert.equal(repo.subjects()[0], "Paint the front door");
    assert.ok(!readFileSync(join(rig.machine.homeRoot, "settings.yaml"), "utf8").includes(TOKEN));
  });
});
