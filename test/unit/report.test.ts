import assert from "node:assert/strict";
import { breakDown } from "../../src/core/report/breakdown";
import { tasksCsv } from "../../src/core/report/csv";
import type { Day, SessionFact, TaskFact } from "../../src/core/report/figures";
import { reportSchema } from "../../src/core/report/shape";
import { headlines, legendFor, tablesOf } from "../../src/core/report/wording";

const DAYS: [Day, ...Day[]] = [
  { date: "first", startMs: 1000 },
  { date: "second", startMs: 2000 },
  { date: "third", startMs: 3000 },
];

function session(facts: Partial<SessionFact> = {}): SessionFact {
  return {
    channel: "api",
    model: "strong",
    builds: true,
    ending: "finished",
    stoppedToAsk: false,
    costUsd: 1,
    isEstimate: false,
    billing: "metered",
    tokens: { input: 10, cacheRead: 100, cacheWrite: 1, output: 5 },
    endedAtMs: 1500,
    ...facts,
  };
}

function task(facts: Partial<TaskFact> = {}): TaskFact {
  return {
    id: 1,
    project: "shop",
    title: "A task",
    state: "done",
    isStopped: false,
    fate: "landed",
    commit: (facts.state ?? "done") === "done" ? "abc" : null,
    createdAtMs: 1000,
    changedAtMs: 1600,
    sessions: [session()],
    ...facts,
  };
}

/** The schema refuses NaN and Infinity, so every test checks for them. */
function report(...tasks: TaskFact[]) {
  const period = { days: 3, from: "first", to: "third" };
  return reportSchema.parse({ period, forecasts: [], ...breakDown(tasks, DAYS) });
}

const known = (usd: number) => ({ usd, equivalentUsd: 0, isEstimate: false, unknownSessions: 0 });
const times = (count: number, make: () => TaskFact) => Array.from({ length: count }, make);
const shown = (view) => headlines(view.total).map(({ value }) => value.join(" "));

describe("a report's figures", () => {
  it("counts failed, stopped and abandoned work against the success rate and the cost", () => {
    const { total } = report(
      task({ changedAtMs: 1600 }),
      task({ changedAtMs: 1900 }),
      task({ state: "failed" }),
      task({ state: "cancelled" }),
      task({ state: "waiting", isStopped: true }),
      task({ state: "waiting" }),
      task({ state: "running" }),
      task({ state: "cancelled", sessions: [] }),
      task({ state: "waiting", isStopped: true, sessions: [] }),
    );
    assert.deepEqual(total, {
      tasks: 9,
      landed: 2,
      unsuccessful: 3,
      successRate: 0.4,
      cost: known(7),
      costPerLanded: known(3.5),
      tokens: { input: 777, output: 35, unknownSessions: 0 },
      medianTimeToLandMs: 750,
    });
  });

  it("takes the median time to land, which one slow task does not move", () => {
    const tasks = [1009, 1080, 3999].map((changedAtMs) => task({ changedAtMs }));
    assert.equal(report(...tasks).total.medianTimeToLandMs, 80);
  });

  it("has no ratio where there is nothing to divide by", () => {
    assert.deepEqual(shown(report()), ["0", "–", "–", "–", "$0.00", "0 / 0"]);
    const failed = report(task({ state: "failed" }));
    assert.deepEqual(shown(failed), ["0", "0%", "–", "–", "$1.00", "111 / 5"]);
  });

  it("never rounds a failure away", () => {
    assert.equal(shown(report(...times(300, task), task({ state: "failed" })))[1], "99%");
  });

  it("charges a session to the day that it ends, and credits a task to the day that it lands", () => {
    const sessions = [999, 1000, 1999, 2000].map((endedAtMs) => session({ endedAtMs }));
    const { total, days, models } = report(task({ changedAtMs: 3000, sessions }));
    assert.deepEqual(
      days.map((day) => [day.name, day.tasks, day.landed, day.cost.usd]),
      [
        ["first", 1, 0, 2],
        ["second", 1, 0, 1],
        ["third", 1, 1, 0],
      ],
    );
    assert.equal(total.cost.usd, 3);
    assert.equal(models[0].attempts, 4, "the comparison takes the task whole");
  });

  it("splits cost among projects and channels, and counts a task for each of its channels", () => {
    const review = session({ channel: "local", builds: false, costUsd: 0.25 });
    const view = report(
      task({ sessions: [session(), review, review] }),
      task({ project: "site", state: "failed" }),
      task({ project: "site" }),
    );
    const brief = (row) => [row.name, row.tasks, row.landed, row.cost.usd];
    assert.deepEqual(view.projects.map(brief), [
      ["site", 2, 1, 2],
      ["shop", 1, 1, 1.5],
    ]);
    assert.deepEqual(view.channels.map(brief), [
      ["api", 3, 2, 3],
      ["local", 1, 1, 0.5],
    ]);
  });

  it("keeps billed, estimated, subscription and unknown cost apart, in sums and ratios", () => {
    const silent = session({ channel: "script", costUsd: null, tokens: null });
    const view = report(
      task({ sessions: [session({ isEstimate: true }), silent] }),
      task({ sessions: [session({ channel: "plan", costUsd: 3, billing: "subscription" })] }),
    );
    assert.deepEqual(shown(view).slice(3), [
      "est. $0.50 billed + $1.50 API-price equivalent + an unknown amount",
      "est. $1.00 billed + $3.00 API-price equivalent + an unknown amount",
      "222 / 10 + unknown",
    ]);
    assert.deepEqual(
      tablesOf(view)[2].rows.map((row) => row.slice(-2).flat()),
      [
        ["est. $1.00", "111 / 5"],
        ["$3.00 eq.", "111 / 5"],
        ["unknown", "unknown"],
      ],
    );
    assert.equal(legendFor(tablesOf(view)[2].rows).length, 3);
    assert.deepEqual(legendFor(tablesOf(report(task()))[2].rows), []);
  });
});

describe("the comparison of models", () => {
  const weak = session({ model: "weak", costUsd: 0.1 });
  const review = session({ model: "judge", builds: false, costUsd: 0.2 });
  const rescued = () => task({ sessions: [weak, weak, session(), review] });

  it("does not flatter a cheap model that keeps handing over", () => {
    const view = report(...times(9, rescued), task({ sessions: [weak, review] }));
    assert.deepEqual(
      view.models.find(({ name }) => name === "weak"),
      {
        name: "weak",
        tasks: 10,
        isSmallSample: false,
        landed: 1,
        handedOver: 9,
        cleanStops: 0,
        attempts: 19,
        attemptsToGreen: 19,
        cost: known(12.9),
        costPerLanded: known(12.9),
      },
    );
    assert.deepEqual(tablesOf(view)[0].rows[1].flat(), [
      "strong",
      "small sample",
      "1.0",
      "$1.20",
      "9",
      "9",
      "0",
      "0",
    ]);
  });

  it("puts a model that never went green last, and says so", () => {
    const [{ rows }] = tablesOf(report(rescued()));
    assert.deepEqual(rows[1].flat(), [
      "weak",
      "small sample",
      "none in 2",
      "–",
      "1",
      "0",
      "1",
      "0",
    ]);
  });

  it("counts a clean stop in a model's favour", () => {
    const careful = session({ model: "wary" });
    const asked = task({ sessions: [{ ...careful, stoppedToAsk: true }, careful] });
    const [first, second] = report(asked, task()).models;
    assert.deepEqual([first.name, first.cleanStops, first.attemptsToGreen], ["wary", 1, 1]);
    assert.equal(second.attemptsToGreen, 1);
  });

  it("counts a crash as an attempt, but not a rate limit or a task still under way", () => {
    const endings = ["rateLimited", "failed", "finished"] as const;
    const sessions = endings.map((ending) => session({ ending }));
    const [model] = report(task({ sessions }), task({ state: "running" })).models;
    assert.deepEqual([model.tasks, model.attemptsToGreen, model.costPerLanded], [1, 2, known(3)]);
  });
});

describe("a report as CSV", () => {
  const csv = (...tasks: TaskFact[]) => tasksCsv(tasks, 1000, (atMs) => `t${atMs}`);
  const row = (facts: Partial<TaskFact>) => csv(task(facts)).split("\r\n")[1];
  const titleCell = (title: string) => /^1,shop,(.*),done,/s.exec(row({ title }))?.[1];

  it("has a header and a row for each task, with only the period's sessions", () => {
    const plan = session({ channel: "plan", builds: false, billing: "subscription", costUsd: 0.2 });
    const sessions = [session({ endedAtMs: 999 }), session({ costUsd: 0.1 }), plan];
    assert.equal(
      csv(task({ commit: "abc", changedAtMs: 61_000, sessions })),
      "id,project,title,state,result,added_at,landed_at,seconds_to_land,commit,attempts,models," +
        "channels,billed_usd,api_price_equivalent_usd,cost_basis,sessions_of_unknown_cost," +
        "tokens_in,tokens_out,sessions_of_unknown_tokens\r\n" +
        '1,shop,A task,done,landed,t1000,t61000,60,abc,1,strong,"api, plan",' +
        "0.1,0.2,known,0,222,10,0\r\n",
    );
  });

  it("leaves an unknown figure empty, and says how far each cost is known", () => {
    const silent = session({ costUsd: null, tokens: null });
    const guess = session({ isEstimate: true });
    const spending = (...sessions: SessionFact[]) => row({ sessions }).split(",api,")[1];
    assert.equal(spending(silent), ",,unknown,1,,,1");
    assert.equal(spending(silent, session()), "1,,partly unknown,1,111,5,1");
    assert.equal(spending(guess), "1,0,estimated,0,111,5,0");
    assert.equal(spending(guess, silent), "1,,estimated and partly unknown,1,111,5,1");
  });

  it("quotes commas, quotes and line breaks", () => {
    assert.equal(titleCell('Say "hi", twice'), '"Say ""hi"", twice"');
    assert.equal(titleCell("One\nTwo"), '"One\nTwo"');
  });

  it("keeps what looks like a formula as text", () => {
    const titles = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "a;=1", "a=1"];
    const cells = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", `"'\t=1"`, "'=1", "' =1", '"a;=1"', "a=1"];
    assert.deepEqual(titles.map(titleCell), cells);
    assert.match(row({ project: "=shop" }), /^1,'=shop,/);
  });
});
