import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs";
import { shops } from "../support/shop";

/** As a Python or pnpm install does, it writes its own place and its cache's into what it makes. */
const INSTALL = `mkdir -p lib/bin "$XDG_CACHE_HOME/store"
cp package.json "$XDG_CACHE_HOME/store/package"
ln -sf "$XDG_CACHE_HOME/store/package" "$XDG_CACHE_HOME/latest"
ln -s "$XDG_CACHE_HOME/latest" lib/package
printf '#!/bin/sh\\ncat %s/a.txt\\n' "$PWD" > lib/bin/show && chmod +x lib/bin/show
printf 'compiled\\0%s' "$PWD" > lib/show.pyc
echo pristine > lib/library`;

/** The builder works as its task's title says, and then uses what set-up made. */
const AGENT = `answer() { echo '{"output":'"$1}" > "$MILLWRIGHT_RESULT"; }
test "$MILLWRIGHT_ROLE" = builder || { answer '{"verdict":"APPROVED","findings":[]}'; exit; }
prompt=$(cat)
echo "task $MILLWRIGHT_TASK" > a.txt
seen="$(lib/bin/show) $(cat lib/package lib/library)"
git checkout -q a.txt || echo one > a.txt
echo $seen > seen-$MILLWRIGHT_TASK.txt
case $prompt in
*Spoil*) echo spoilt > lib/library ;;
*Stay*) echo spoilt > lib/library; touch staying; sleep 600 ;;
esac
answer '{"status":"done","summary":"Done."}'`;

describe("a further worktree", () => {
  const open = shops();
  before(function () {
    needs(this, "sandbox");
  });

  const shopWith = (setup: string) =>
    open({
      files: { "a.txt": "one\n", "package.json": "{}\n", ".gitignore": "lib\n", "setup.sh": setup },
      config: { setup: "sh -e setup.sh", checks: { test: "grep pristine lib/library" } },
      settings: {
        sandbox: { mode: "required" },
        channels: { puppet: { runner: "command", command: ["sh", "-c", AGENT] } },
      },
    });

  const setUps = (shop, id: number) =>
    shop.context.store.sessions
      .ofTask(id)
      .filter(({ key }) => key.includes(" setup "))
      .map(({ worktreeId }) => shop.context.store.worktrees.get(worktreeId).pool);

  const pathOf = (shop, pool: string) => {
    const { id } = shop.worktrees().find((one) => one.pool === pool);
    const { folder } = shop.context.store.projects.get(shop.projectId);
    return join(shop.context.home.worktrees, folder, `${pool}-${id}`);
  };

  it("gets a copy of the checks' set-up that points at itself, and never a builder's", async () => {
    const shop = await shopWith(INSTALL);
    const first = shop.add("Stay at work");
    await shop.start();
    await shop.until(
      () => shop.worktrees().length > 1 && existsSync(join(pathOf(shop, "agents"), "staying")),
    );
    const second = shop.add("Spoil the library");
    await shop.until(() => shop.task(second).state === "done");

    assert.equal(shop.repo.read("seen-2.txt"), "task 2 {} pristine\n");
    assert.deepEqual([setUps(shop, first), setUps(shop, second)], [["checks"], []]);
    assert.equal(existsSync(join(pathOf(shop, "agents"), "lib/show.pyc")), false);
    const saved = `${pathOf(shop, "checks")}.saved/made/files/lib/library`;
    assert.equal(readFileSync(saved, "utf8"), "pristine\n");
  });

  it("runs set-up itself if a binary file names the other worktree", async () => {
    const shop = await shopWith(`${INSTALL}\nprintf 'ELF\\0%s' "$PWD" > lib/addon.node`);
    const id = shop.add("Look");
    await shop.settle();
    assert.equal(shop.repo.read("seen-1.txt"), "task 1 {} pristine\n");
    assert.deepEqual(setUps(shop, id), ["checks", "agents"]);
  });

  it("runs set-up itself where the agents' cache lacks the new packages", async () => {
    const shop = await shopWith(INSTALL);
    shop.add("Look");
    await shop.settle();
    shop.repo.commit("Upgrade", { "package.json": "[]\n" });
    // A new check has trunk checked, and so set up, before the builder starts.
    shop.configure({ setup: "sh -e setup.sh", checks: { test: "true" } });
    const id = shop.add("Look again");
    await shop.settle();
    assert.equal(shop.repo.read("seen-2.txt"), "task 2 [] pristine\n");
    assert.deepEqual(setUps(shop, id), ["checks", "agents"]);
  });
});
