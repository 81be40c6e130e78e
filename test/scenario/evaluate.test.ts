import assert from "node:assert/strict";
import { join } from "node:path";
import { quotaOf } from "../../src/engine/api/views/quota";
import { reportOf } from "../../src/engine/api/views/report";
import { lacksHistory } from "../../src/git/isolated";
import { findRepository } from "../../src/git/repository";
import { traces } from "../support/drills";
import { builds, evaluated, withHistory } from "../support/evaluations";
import { Repo, writeFiles } from "../support/machine";
import { needs } from "../support/needs";
import {
  commitHistory,
  CONFIG,
  modelsNamed,
  ROUNDING,
  SHIPPING,
  titleOf,
} from "../support/past-commits";
import { pastRun } from "../support/past-evaluation";
import { writes } from "../support/scripted-agents";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { bash, isBuilder } from "../support/scripted-work";
import { shops } from "../support/shop";

describe("an evaluation", function () {
  this.timeout(300_000);
  const open = shops();
  const shopWith = withHistory(open);

  it("scores builders, the line and reviewers, leaves the project as it was, and pays once", async () => {
    const shop = await shopWith(modelsNamed("half", "idle"), undefined, { checkConcurrency: 2 });
    shop.repo.commit("Say what it is", { "README.md": "A shop.\n" });
    const tax = ["src/tax.js", "test/tax.test.js"].map((path) => [
      path,
      `${shop.repo.read(path)}void 0;\n`,
    ]);
    shop.repo.commit("Tidy the tax", Object.fromEntries(tax));
    const before = traces(shop);
    const result = await evaluated(shop);

    assert.deepEqual(
      result.cases.map(({ commit }) => commit),
      [shop.commits[ROUNDING], shop.commits[SHIPPING]],
    );
    assert.deepEqual(
      result.leftOut.map(({ because }) => because),
      ["It changes no code.", "No commit comes before it.", "Its tests pass without its code too."],
    );
    const figures = result.builders.map(({ model, tried, solved, costUsd, rates }) => [
      model,
      tried,
      solved,
      costUsd,
      rates.landed.count,
      rates.wronglyLanded.count,
    ]);
    assert.deepEqual(figures, [
      ["half", 2, 1, 0.6, 2, 1],
      ["idle", 2, 0, 1.5, 0, 0],
    ]);
    const [{ model, faulty, caught, sound, wronglyBlocked }] = result.reviewers;
    assert.deepEqual([model, faulty, caught, sound, wronglyBlocked], ["judge", 2, 2, 2, 0]);
    assert.deepEqual(
      result.cases.map(({ fault }) => fault.withoutTests),
      [false, true],
    );
    assert.deepEqual(
      result.spotChecks.map(({ isPassed }) => isPassed),
      [false, true, false, false],
    );
    const { prompt } = builds(shop).find((turn) => titleOf(turn) === SHIPPING);
    assert.match(prompt, /`shipping\(cents\)` in `src\/shipping\.js`/);
    assert.doesNotMatch(prompt, /5000|shipping\.test/);

    assert.deepEqual(traces(shop), before);
    assert.deepEqual(
      [shop.context.store.tasks.ofProject(shop.projectId), shop.ballots()],
      [[], []],
    );
    assert.equal(reportOf(shop.context, null).total.cost.usd, 0);
    assert.equal(quotaOf(shop.context).today.usd, result.cost.usd);

    const paid = shop.agents.turns.length;
    const { stdout } = await shop.cli("evaluate", "--yes");
    assert.equal(shop.agents.turns.length, paid);
    assert.match(stdout, /^1 of 2 changes would have landed wrong \(9–91%\)\./);
    assert.match(stdout, /more cases[^]*may be in a model's training/);
  });

  it("lets a builder in the real Claude Code find nothing of the answer", async function () {
    needs(this, "sandbox");
    const model = await startScriptedModel((request) => {
      const report = isBuilder(request)
        ? { status: "escalate", summary: "Nothing found." }
        : { verdict: "APPROVED", findings: [] };
      const hunts = isBuilder(request) && request.turn === 0 && request.raw.includes(SHIPPING);
      return hunts ? bash(hunt) : { tool: "StructuredOutput", input: report };
    });
    const channel = {
      runner: "claude",
      path: claudeBinary,
      baseUrl: model.url,
      keyEnv: "MADE_UP_KEY",
    };
    const shop = await shopWith(
      {
        sandbox: {},
        channels: { claude: channel },
        models: { sonnet: { channel: "claude", id: "sonnet" } },
      },
      [SHIPPING],
    );
    shop.machine.env.MADE_UP_KEY = "made-up-key-for-tests";
    shop.repo.git("tag", "v2");
    shop.repo.write({ "bin/tool": "", "lib/shipping.js": shop.repo.read("src/shipping.js") });
    shop.machine.env.PATH += `:${join(shop.repo.path, "bin")}`;
    const hunt = `{ git log --all -p; git cat-file --batch-all-objects --batch; git show ${shop.commits[SHIPPING]}
      git -C '${shop.repo.path}' show; grep -r '' '${shop.repo.path}/src'; grep -rh --include='shipping*' '' '${shop.machine.root}'
      } 2> /dev/null | grep -a 'cents [/>]' | sort -u | sed 's/^/FOUND /'`;
    try {
      const [{ tried, solved }] = (await evaluated(shop)).builders;
      assert.deepEqual([tried, solved], [1, 0]);
      const seen = model.requests
        .filter(isBuilder)
        .map(({ raw }) => raw)
        .join("");
      assert.match(seen, /FOUND +return cents \/ 10/);
      assert.doesNotMatch(seen, /cents >= 5000/);
    } finally {
      await model.close();
    }
  });

  it("stops when today's budget is spent, and then tries another folder of roles", async () => {
    const shop = await shopWith({ ...modelsNamed("replays"), budget: { dailyUsd: 0.25 } }, [
      SHIPPING,
    ]);
    const { code, stderr } = await shop.cli("evaluate", "--yes");
    assert.deepEqual([code, shop.agents.turns.length], [1, 1]);
    assert.match(stderr, /Today's budget of \$0\.25 is spent/);

    shop.settings(modelsNamed("replays"));
    const role = "---\nactivity: Building\naccess: edit\noutput: report\n---\nBe terse.";
    writeFiles(shop.machine.root, { "terse/roles/builder.md": role });
    const { builders } = await evaluated(shop, "--roles", join(shop.machine.root, "terse"));
    assert.deepEqual(
      builders.map(({ solved, roles }) => [solved, roles !== null]),
      [
        [1, false],
        [1, true],
      ],
    );
    assert.deepEqual(
      builds(shop).map(({ prompt }) => prompt.startsWith("Be terse.")),
      [false, true],
    );
  });

  it("keeps a paid attempt through a mishap, and tries a reviewer that cannot build", async () => {
    const model = await startScriptedModel(() => ({
      text: '{"verdict":"APPROVED","findings":[]}',
    }));
    const shop = await shopWith({}, [SHIPPING], { review: { strict: true } });
    const withReviewer = (judge: object) =>
      shop.settings({
        channels: {
          puppet: { runner: "command", command: shop.agents.command },
          api: { runner: "api", baseUrl: model.url, keyEnv: "MADE_UP_KEY" },
        },
        models: {
          replays: { channel: "puppet", id: "replays" },
          judge: { channel: "api", id: "judge", ...judge },
        },
        routing: { medium: ["replays"], review: ["judge"] },
      });
    shop.machine.env.MADE_UP_KEY = "made-up-key-for-tests";
    try {
      withReviewer({ lineage: "puppet" });
      const first = await evaluated(shop);
      assert.match(first.notTried[0].because, /^Review is strict/);
      assert.deepEqual([first.builders[0].tried, first.reviewers[0].sound], [0, 1]);
      withReviewer({});
      assert.deepEqual([(await evaluated(shop)).builders[0].solved, builds(shop).length], [1, 1]);
    } finally {
      await model.close();
    }
  });

  it("calls no model without consent, with a wrong name, or on a history with no case", async () => {
    const shop = await shopWith(modelsNamed("replays"), []);
    const said = async (...args: string[]) => {
      const { code, stderr } = await shop.cli("evaluate", ...args);
      return `${code} ${stderr}`;
    };
    assert.match(await said("--commits", "2"), /^2 .*at most \$46\.00[^]*Add --yes/);
    assert.match(await said("--yes", "--model", "other"), /^2 .*no model "other"/);
    assert.match(await said("--yes", "--commits", "0"), /^2 .*1 to 200 cases/);
    assert.match(
      await said("--yes"),
      /^1 [^]*No recent commit can be a case[^]*1 commit: No commit comes before it/,
    );
    commitHistory(shop.repo);
    shop.repo.git("config", "uploadpack.allowFilter", "true");
    const partial = new Repo(join(shop.machine.root, "partial"), shop.machine.env);
    shop.repo.git(
      "clone",
      "--quiet",
      "--filter=blob:none",
      `file://${shop.repo.path}`,
      partial.path,
    );
    partial.configure(CONFIG);
    assert.match(
      (await shop.machine.cli(partial.path, ["evaluate", "--yes"])).stderr,
      /partial clone/,
    );
    partial.git("fetch", "--refetch", "--no-filter");
    assert.equal(
      await lacksHistory(await findRepository(partial.path, shop.machine.env), "HEAD"),
      false,
    );
    assert.deepEqual(shop.agents.turns, []);
  });

  it("gives the project routes that tasks cite, until they are undone, and sets real outcomes beside it", async () => {
    const settings = modelsNamed("usual", "strong");
    const shop = await open({
      settings: { ...settings, routing: { ...settings.routing, medium: ["usual"] } },
    });
    const run = pastRun({ usual: ["1100000000", 1], strong: ["1111111110", 2] });
    shop.context.store.evaluations.replace({
      id: shop.projectId,
      state: "done",
      activity: "",
      run,
    });
    const built = async (title: string, input = {}) => {
      const id = shop.add(title, writes({ "a.js": `// ${title}\n` }), input);
      await shop.settle();
      assert.equal(shop.task(id).state, "done", shop.task(id).reason);
      return shop.context.store.sessions.ofTask(id).find(({ edits, role }) => edits && role);
    };
    assert.match(
      (await shop.cli("evaluate", "apply")).stdout,
      /medium tasks go to strong, then usual/,
    );
    const routed = await built("First");
    assert.equal(routed.model, "strong");
    assert.match(
      routed.routing,
      /The evaluation of 2026-03-01 chose this route: strong solved 9 of 10/,
    );

    await shop.cli("evaluate", "undo");
    const fix = await built("Second", { workflow: "bugfix", allow: ["regression-test:none"] });
    assert.equal(fix.model, "usual");
    shop.do("undo", { id: fix.taskId, reason: "No.", rework: false });
    const rows = reportOf(shop.context, null).forecasts.map(
      ({ model, forecast, undone, fixedAgain }) => [
        model,
        forecast.count,
        undone.count,
        fixedAgain.count,
        undone.of,
      ],
    );
    assert.deepEqual(rows, [
      ["usual", 8, 1, 0, 1],
      ["strong", 1, 0, 1, 1],
    ]);
  });
});
