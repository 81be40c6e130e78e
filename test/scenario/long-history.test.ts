import assert from "node:assert/strict";
import { shops } from "../support/shop";

describe("a long history", () => {
  const open = shops();

  it("is listed by its open tasks and the latest finished, and whole on request", async () => {
    const shop = await open();
    const ids = Array.from({ length: 53 }, (_, at) => shop.add(`Do part ${at + 1}`));
    for (const id of ids.slice(1)) shop.do("cancel", { id });
    const numbersIn = (text: string) => [...text.matchAll(/^#(\d+)/gm)].map(([, id]) => Number(id));

    const { stdout } = await shop.cli("list");
    assert.deepEqual(numbersIn(stdout), [1, ...ids.slice(3)]);
    assert.match(stdout, /2 tasks finished earlier\. See them with: millwright list --all/);
    assert.deepEqual(numbersIn((await shop.cli("list", "--all")).stdout), ids);
    assert.equal(JSON.parse((await shop.cli("list", "--json")).stdout).length, 53);
  });
});
