// Takes the manual's pictures: `npm run docs:pictures`. The agents in them are the demo's scripts.
import { join } from "node:path";
import { checkout } from "../support/machine";
import { useEditor } from "./editor";
import type { Workbench } from "./workbench";

const SIZE = { width: 1366, height: 768 };

async function take(ui: Workbench, name: string, height = SIZE.height) {
  const path = join(checkout, "docs", "pictures", `${name}.png`);
  await ui.page.mouse.move(SIZE.width - 1, 0);
  await ui.page.screenshot({ path, clip: { x: 0, y: 0, width: SIZE.width, height } });
}

describe("the manual's pictures", function () {
  this.timeout(300_000);
  const rig = useEditor({ installsVsix: true });

  it("shows setting up and adding a task", async () => {
    const scripts = { test: "node --test", lint: "node --check cart.js" };
    const repo = rig.machine.repo("shop", {
      "package.json": JSON.stringify({ scripts }),
      "cart.js": "",
    });
    const ui = await rig.editor.open({ folder: repo.path });
    await ui.page.setViewportSize(SIZE);
    await ui.showQueue();
    await ui.sideBar.getByRole("button", { name: "Set Up This Project" }).click();
    await ui.sees(ui.picker, "npm test");
    await take(ui, "set-up", 280);
    await ui.answer("Press Enter to accept");
    await ui.answer(/Tick what you allow/);
    await ui.sees(ui.toasts, "Set-up and the checks pass");
    await ui.sideBar.locator(".welcome-view").getByRole("button", { name: "Add Task" }).click();
    await ui.picker
      .getByPlaceholder(/What should be done/)
      .fill("Refuse a negative quantity in addItem, with a test");
    await take(ui, "add-task", 300);
  });

  it("shows a task's page, a ballot and the scorecard", async () => {
    const ui = await rig.editor.open({ ew: "true" });
    // The demo's agents take their time, so that people can watch.
    ui.page.setDefaultTimeout(240_000);
    await ui.page.setViewportSize(SIZE);
    await ui.showQueue();
    await ui.sideBar.getByText("Open the demo").click();
    await ui.sees(ui.row("percentage"), "2 rounds");
    await ui.sees(ui.row("Fix the total"), "2 rounds");
    await ui.row("1 to answer").waitFor();
    await ui.closePanel();
    await ui.run("Notifications: Clear All Notifications");

    await ui.act(ui.row("percentage"), "Show Task");
    await ui.frontPage.getByRole("region", { name: "Changed files" }).waitFor();
    await take(ui, "task");
    await ui.run("View: Close All Editors");
    await ui.row("1 to answer").click();
    await ui.frontPage.locator("button[aria-disabled=false]").first().waitFor();
    await take(ui, "ballots");
    await ui.run("View: Close All Editors");
    await ui.run("Millwright: Show Scorecard");
    await ui.sees(ui.frontPage.locator("h1"), "landed");
    await take(ui, "scorecard");
  });
});
