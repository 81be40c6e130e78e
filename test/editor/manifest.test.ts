import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json";
import { titledActions } from "../../src/vscode/queue/actions";
import { checkout } from "../support/machine";
import { IN_PALETTE } from "./workbench";

const { commands, menus, keybindings, viewsWelcome, views, viewsContainers } = manifest.contributes;
const steps = manifest.contributes.walkthroughs.flatMap((walkthrough) => walkthrough.steps);
const contributed = commands.map(({ command }) => command);

describe("the extension's manifest", () => {
  it("refers only to its own commands in menus, keys and welcome texts", () => {
    const entries = [...Object.values(menus).flat(), ...keybindings];
    const texts = [
      ...viewsWelcome.map((one) => one.contents),
      ...steps.map((one) => one.description),
    ];
    const links = texts.flatMap((text) => text.match(/millwright\.\w+(?=\))/g) ?? []);
    const named = [...entries.map(({ command }) => command), ...links];
    const unknown = named.filter((command) => !contributed.includes(command));
    assert.deepEqual(unknown, []);
  });

  it("puts 30 commands at most in the palette", () => {
    assert.ok(IN_PALETTE.length <= 30, IN_PALETTE.join(", "));
  });

  it("has a command behind each button of a page or a notice", () => {
    const missing = titledActions.filter((name) => !contributed.includes(`millwright.${name}`));
    assert.deepEqual(missing, []);
  });

  it("has an icon for every button", () => {
    const buttons = Object.values(menus)
      .flat()
      .filter((entry) => "group" in entry && /^(inline|navigation)/.test(entry.group));
    const iconOf = (name: string) => commands.find(({ command }) => command === name)?.icon;
    const bare = buttons.filter(({ command }) => !iconOf(command));
    assert.deepEqual(bare, []);
  });

  it("offers each row action under the condition that bears its name", () => {
    const onTasks = menus["view/item/context"].filter(({ when }) => /(can|inline)-/.test(when));
    assert.ok(onTasks.length > 0);
    for (const { command, when } of onTasks) {
      assert.equal(`millwright.${/(?:can|inline)-(\w+)/.exec(when)?.[1]}`, command);
    }
  });

  it("names files that exist", () => {
    const icons = [...views.millwright, ...viewsContainers.activitybar].map(({ icon }) => icon);
    for (const file of [
      manifest.main,
      manifest.icon,
      ...icons,
      ...steps.map(({ media }) => media.markdown),
    ]) {
      assert.ok(existsSync(join(checkout, file)), file);
    }
  });
});
