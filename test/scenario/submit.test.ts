import assert from "node:assert/strict";
import { creditsOf, wordsOf } from "../../src/core/commits/branch-words";
import type { Files } from "../support/machine";
import { revise, writes } from "../support/scripted-agents";
import { BROKEN, type Shop, shops } from "../support/shop";

const WRITER = "Writer <writer@example.invalid>";
const HELPER = "Helper <helper@example.invalid>";

/** Commits to the branch, which it makes if need be, and goes back to main. */
function commitOn({ repo }: Shop, branch: string, message: string, files: Files, by = WRITER) {
  repo.git("switch", "--quiet", ...(repo.git("branch", "--list", branch) ? [] : ["-c"]), branch);
  repo.commit(message, files);
  repo.git("commit", "--quiet", "--amend", "--no-edit", `--author=${by}`);
  repo.git("switch", "--quiet", "main");
  return repo.git("rev-parse", branch);
}

const roles = (shop: Shop, id: number) => shop.task(id).sessions.map(({ role }) => role);

describe("a submitted branch", () => {
  const open = shops();

  it("lands on today's trunk with no builder, in its authors' names, and is not moved", async () => {
    const shop = await open();
    commitOn(shop, "export", `Add b\n\nIt was missing.\n\nSigned-off-by: ${WRITER}`, {
      "b.txt": "b\n",
    });
    commitOn(shop, "export", "Add c", { "c.txt": "c\n" }, HELPER);
    const tip = commitOn(shop, "export", "Mend c", { "c.txt": "see\n" });
    shop.repo.commit("Move on", { "a.txt": "two\n" });
    shop.repo.git("switch", "--quiet", "export");

    const { id, title, submitted } = JSON.parse(
      (await shop.cli("submit", "export", "--json")).stdout,
    );
    assert.deepEqual(
      [title, submitted],
      ["Add b", { branch: "export", commit: tip, checkOnly: false }],
    );
    assert.equal(shop.do("submit", { branch: "export" }).taskId, id);
    await shop.settle();

    assert.deepEqual([shop.task(id).state, roles(shop, id)], ["done", ["reviewer"]]);
    assert.ok(shop.task(id).gates.some(({ gate, passed }) => gate === "auto-run" && passed));
    assert.deepEqual(shop.repo.subjects(), ["Add b", "Move on", "Start"]);
    assert.equal(shop.repo.git("show", "main:a.txt", "main:c.txt"), "two\nsee");
    const shown = (format: string) => shop.repo.git("log", "-1", `--format=${format}`, "main");
    assert.equal(shown("%an <%ae>, %cn"), `${WRITER}, Operator`);
    assert.equal(
      shown("%(trailers:key=Co-authored-by,key=Signed-off-by)"),
      `Co-authored-by: ${HELPER}\nSigned-off-by: ${WRITER}`,
    );
    assert.match(shown("%b"), /^- Add b\n\n {2}It was missing\.\n- Add c\n- Mend c\n/);
    assert.equal(shop.repo.git("rev-parse", "export", "HEAD"), `${tip}\n${tip}`);

    // Its next commit changes the same line again, which git alone would call a conflict.
    shop.repo.git("switch", "--quiet", "main");
    assert.throws(() => shop.do("submit", { branch: "export" }), /no commit that main lacks/);
    commitOn(shop, "export", "Mend c again", { "c.txt": "sea\n" });
    const next = shop.do("submit", { branch: "export" }).taskId;
    await shop.settle();
    assert.deepEqual([shop.task(next).title, roles(shop, next)], ["Mend c again", ["reviewer"]]);
    assert.equal(shop.repo.read("c.txt"), "sea\n");
  });

  it("lands only its own commits when it is built on another, or has merged trunk since", async () => {
    const shop = await open();
    commitOn(shop, "lower", "Add b", { "b.txt": "b\n" });
    shop.repo.git("branch", "upper", "lower");
    commitOn(shop, "upper", "Add c", { "c.txt": "c\n" }, HELPER);
    const [lower, upper] = ["lower", "upper"].map((branch) => shop.do("submit", { branch }).taskId);
    assert.deepEqual(shop.task(upper).after, [lower]);
    await shop.settle();
    shop.repo.git("switch", "--quiet", "lower");
    shop.repo.git("merge", "--quiet", "--no-edit", "main");
    commitOn(shop, "lower", "Add d", { "d.txt": "d\n" }, HELPER);
    shop.do("submit", { branch: "lower" });
    await shop.settle();
    assert.equal(
      shop.repo.git("log", "-3", "--format=%an: %s", "main"),
      "Helper: Add d\nHelper: Add c\nWriter: Add b",
    );
  });

  it("keeps its conditions but no permission when it is submitted again, and a check cannot be waited for", async () => {
    const shop = await open();
    const first = shop.add("First");
    commitOn(shop, "fix", "Add b", { "b.txt": "b\n" });
    const plain = shop.do("submit", { branch: "fix" }).taskId;
    const conditions = { workflow: "bugfix", criteria: ["exists: b.txt"], allow: ["auto-run:*"] };
    const { taskId: id } = shop.do("submit", { branch: "fix", ...conditions });
    assert.deepEqual(shop.states(plain), ["cancelled"]);
    shop.do("depend", { id, after: [first] });
    commitOn(shop, "fix", "Add c", { "c.txt": "c\n" });
    const { workflow, criteria, allow, after } = shop.task(
      shop.do("submit", { branch: "fix" }).taskId,
    );
    assert.deepEqual(
      { workflow, criteria, allow, after },
      { ...conditions, allow: [], after: [first] },
    );

    const check = shop.do("submit", { branch: "fix", checkOnly: true }).taskId;
    assert.throws(() => shop.do("add", { title: "Next", after: [check] }), /lands nothing/);
  });

  it("gets a builder once a gate fails, who starts from its work", async () => {
    const shop = await open();
    const tip = commitOn(shop, "fix", "Add b", { "b.txt": BROKEN, "c.txt": "kept\n" });
    shop.agents.scripts.set("Mend b", { build: writes({ "b.txt": "sound\n" }) });
    const { taskId: id } = shop.do("submit", { branch: "fix", title: "Mend b" });
    await shop.settle();
    assert.deepEqual([shop.task(id).rounds, roles(shop, id)], [2, ["builder", "reviewer"]]);
    assert.match(shop.turns(id)[0].prompt, /b\.txt:BROKEN/);
    assert.equal(shop.repo.git("show", "main:b.txt", "main:c.txt"), "sound\nkept");
    assert.equal(shop.repo.git("log", "-1", "--format=%an"), "Writer");
    assert.equal(shop.repo.git("rev-parse", "fix"), tip);
  });

  it("promise 10: needs a vote for a file that runs by itself", async () => {
    const shop = await open();
    commitOn(shop, "hook", "Add a hook", { ".envrc": "echo hello\n" });
    const { taskId: id } = shop.do("submit", { branch: "hook" });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.ballots()[0].colour], ["waiting", "red"]);
  });

  it("is only reported on with --check-only, whatever the gates say", async () => {
    const shop = await open();
    const branches = {
      sound: { "b.txt": "b\n" },
      red: { "b.txt": BROKEN },
      disliked: { "b.txt": "meh\n" },
      clashing: { "a.txt": "mine\n" },
    };
    for (const [name, files] of Object.entries(branches)) commitOn(shop, name, `Be ${name}`, files);
    shop.repo.commit("Move on", { "a.txt": "theirs\n" });
    shop.agents.scripts.set("Be disliked", { review: () => revise("It is vague.") });
    const ids = Object.keys(branches).map(
      (branch) => shop.do("submit", { branch, checkOnly: true }).taskId,
    );
    await shop.settle();
    const [sound, red, disliked, clashing] = ids;
    assert.deepEqual(shop.states(...ids), ["done", "failed", "failed", "failed"]);
    assert.match(
      (await shop.cli("show", String(sound))).stdout,
      /only checks sound.*passed .*review/s,
    );
    assert.match(shop.task(red).detail, /b\.txt:BROKEN/);
    assert.match(shop.task(disliked).detail, /It is vague/);
    assert.match(shop.task(clashing).reason, /conflicts with main in a\.txt/);

    shop.do("retry", { id: red });
    commitOn(shop, "clashing", "Give way", { "a.txt": "one\n", "d.txt": "d\n" });
    const again = shop.do("submit", { branch: "clashing", checkOnly: true });
    assert.match(again.said, new RegExp(`It replaces #${clashing}`));
    await shop.settle();
    assert.deepEqual(shop.states(red, clashing, again.taskId), ["failed", "cancelled", "done"]);
    assert.deepEqual(shop.repo.subjects(), ["Move on", "Start"]);
    assert.deepEqual(
      [shop.ballots(), shop.agents.turns.filter(({ role }) => role === "builder")],
      [[], []],
    );
  });

  it("promise 8: is refused if it is unknown, has nothing new, or is of another history", async () => {
    const shop = await open();
    commitOn(shop, "export", "Add b", { "b.txt": "b\n" });
    const root = shop.repo.git("commit-tree", "-m", "Alone", "main^{tree}");
    shop.repo.git("branch", "alone", root);
    const refusals = [
      [{ branch: "exprot" }, /no branch "exprot"/, /such as export/],
      [{ branch: "--all" }, /no branch "--all"/, /such as/],
      [{ branch: "main" }, /no commit that main lacks/, /branch of its own/],
      [{ branch: "alone" }, /shares no history with main/, /made from it/],
      [{ branch: "export", workflow: "research" }, /does not begin with a change/, /feature/],
    ] as const;
    for (const [input, because, next] of refusals)
      assert.throws(() => shop.do("submit", input), { because, next });
  });

  it("credits each person once, and keeps trailers out of the description", () => {
    const commits = [
      { author: HELPER, message: `Begin\n\nWhy.\n\nco-authored-by: Third <third@example.invalid>` },
      { author: WRITER, message: `Go on\n\nCo-authored-by: H <HELPER@example.invalid>` },
      { author: WRITER, message: "End" },
    ];
    assert.deepEqual(creditsOf(commits).authors, [WRITER, HELPER, "Third <third@example.invalid>"]);
    assert.deepEqual(wordsOf(commits.slice(0, 1)), { title: "Begin", summary: "Why." });
  });
});
