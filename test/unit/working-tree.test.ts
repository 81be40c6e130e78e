import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { treeOf } from "../../src/core/changes/tree";
import { workingTree } from "../../src/git/uncommitted";
import { scratchFolders } from "../support/scratch";

describe("uncommitted work as a tree", () => {
  const folderOf = scratchFolders();

  it("reads only the start of a file, however large it is", async () => {
    const root = folderOf({ "dump.sql": "\uFEFFSELECT 1;", "empty.sql": "" });
    // It is a hole, which takes no room. Node refuses to read more than 2 GiB at once.
    truncateSync(join(root, "dump.sql"), 2 ** 31 + 1);
    const paths = ["dump.sql", "empty.sql"];
    const files = paths.map((path) => ({ path, status: "added" as const }));
    const texts = await workingTree(root, treeOf("head", {}), files).read(paths);
    assert.ok(texts.get("dump.sql").startsWith("SELECT 1;"));
    assert.ok(texts.get("dump.sql").length <= 10_000_000);
    assert.equal(texts.get("empty.sql"), "");
  });
});
