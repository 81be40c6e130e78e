import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "../../src/config/settings";
import { projectAt } from "../../src/engine/api/commands/projects";
import { fireJob } from "../../src/engine/schedule/scheduler";
import { jobsOf } from "../../src/engine/api/views/jobs";
import { listTasks } from "../../src/engine/api/views/tasks";
import { gives } from "../support/scripted-agents";
import { shops } from "../support/shop";

const SKILL = ".claude/skills/audit/SKILL.md";

describe("scheduled jobs", () => {
  const open = shops();

  async function openWith(job: object, settings = {}) {
    const nightly = {
      project: "shop",
      task: "Audit the prices",
      cron: "30 1 * * *",
      timezone: "Europe/London",
      role: "reporter",
      ...job,
    };
    const shop = await open({ settings: { jobs: { nightly }, ...settings } });
    shop.agents.cast.reporter = () => gives({ summary: "All is well." });
    const setClock = (iso: string) => (shop.clockOffsetMs = Date.parse(iso) - Date.now());
    const tasks = () => listTasks(shop.context, shop.projectId);
    /** The tick's own step, with each run ended at once. Returns how many it has filed in all. */
    const tickAt = (iso: string) => {
      setClock(iso);
      for (const job of readSettings(shop.context.home.settingsFile).jobs)
        fireJob(shop.context, job);
      for (const { id } of tasks()) shop.do("cancel", { id });
      return tasks().length;
    };
    return { shop, setClock, tasks, tickAt };
  }

  it("runs a role with a skill at its time, makes up missed runs once, and lands nothing", async () => {
    const { shop, setClock, tasks } = await openWith({ skill: "audit" });
    shop.repo.write({ [SKILL]: "---\r\nname: audit\r\n---\r\nCount twice: $ARGUMENTS\r\n" });
    setClock("2031-07-01T00:29:00Z");
    await shop.settle();
    assert.deepEqual([tasks(), jobsOf(shop.context)[0].nextAt], [[], "2031-07-01T00:30:00.000Z"]);
    await shop.stop();

    setClock("2031-07-09T12:00:00Z");
    await shop.settle();
    assert.deepEqual(
      tasks().map(({ state, commit }) => [state, commit]),
      [["done", null]],
    );
    assert.match(
      shop.turns(1, "reporter")[0].prompt,
      /skill "audit"[^]*\nCount twice: Audit the prices/,
    );
    const [{ nextAt, last }] = jobsOf(shop.context);
    assert.deepEqual([nextAt, last.task, last.state], ["2031-07-10T00:30:00.000Z", 1, "done"]);
  });

  it("fires once on the nights that the clocks change, and when a clock is set back", async () => {
    const { tickAt } = await openWith({});
    const through = (day: string) =>
      ["00:00", "00:31", "01:01", "01:31", "02:31", "12:00"].map((time) =>
        tickAt(`${day}T${time}:00Z`),
      );
    // 01:30 does not come in London on this night.
    assert.deepEqual(through("2031-03-30"), [0, 0, 1, 1, 1, 1]);
    tickAt("2031-10-25T12:00:00Z");
    // On this one it comes twice.
    assert.deepEqual(through("2031-10-26"), [2, 3, 3, 3, 3, 3]);
    assert.deepEqual(through("2031-10-26"), [3, 3, 3, 3, 3, 3]);
    // A clock that was years ahead must not silence it until then.
    assert.deepEqual(
      ["2040-01-01", "2031-11-01", "2031-11-02"].map((day) => tickAt(`${day}T12:00:00Z`)),
      [4, 4, 5],
    );
  });

  it("is not silenced by a clock that was years ahead when it was first seen", async () => {
    const { tickAt } = await openWith({});
    assert.deepEqual(
      ["2040-01-01", "2031-11-01", "2031-11-02"].map((day) => tickAt(`${day}T12:00:00Z`)),
      [0, 0, 1],
    );
  });

  it("asks for a path when two projects have the folder's name", async () => {
    const { shop } = await openWith({});
    await projectAt(shop.context, shop.machine.repo("other/shop", { "a.txt": "one\n" }).path);
    assert.match(jobsOf(shop.context)[0].fault.because, /Several projects are called "shop"/);
  });

  it("keeps to the budget, and starts no run beside an unfinished one", async () => {
    const { shop, setClock, tasks, tickAt } = await openWith({}, { budget: { taskUsd: 0 } });
    tickAt("2031-07-01T00:00:00Z");
    for (const day of ["01", "02"]) {
      setClock(`2031-07-${day}T12:00:00Z`);
      await shop.settle();
    }
    assert.deepEqual([tasks().map(({ state }) => state), shop.agents.turns], [["waiting"], []]);
    assert.match(jobsOf(shop.context)[0].last.note, /last run, #1, has not finished/);
    assert.equal((await shop.cli("jobs", "run", "nightly")).code, 1);
  });

  it("flags a job whose skill or role is gone, wherever the operator looks", async () => {
    const { shop, tickAt } = await openWith({ skill: "audit", role: "auditor" });
    const role = "---\nactivity: Auditing\naccess: read\noutput: conclusion\n---\nAudit.\n";
    shop.repo.write({ [SKILL]: "Count.\n", ".millwright/roles/auditor.md": role });
    assert.deepEqual([tickAt("2031-07-01T00:00:00Z"), jobsOf(shop.context)[0].fault], [0, null]);

    rmSync(join(shop.repo.path, ".millwright/roles/auditor.md"));
    assert.equal(tickAt("2031-07-01T12:00:00Z"), 0);
    assert.match(jobsOf(shop.context)[0].last.note, /no role "auditor"/);
    shop.repo.write({ [SKILL]: null, ".millwright/roles/auditor.md": role });
    assert.match((await shop.cli("jobs")).stdout, /BROKEN: There is no skill "audit"/);
    assert.match((await shop.cli("scorecard")).stdout, /1 thing needs you[^]*"nightly" is broken/);
    const doctor = await shop.cli("doctor");
    assert.deepEqual([doctor.code, /no skill "audit"/.test(doctor.stdout)], [1, true]);
  });

  it("refuses a bad expression or time zone by its line", async () => {
    for (const [job, fault] of [
      [{ cron: "61 * * * *" }, /:\d+: jobs\.nightly\.cron: /],
      [{ cron: "* * * * * *" }, /jobs\.nightly\.cron: /],
      [{ cron: "0 0 30 2 *" }, /no time that will ever come/],
      [{ cron: "03:00" }, /jobs\.nightly\.cron: expected five fields/],
      [{ cron: "2099-01-01T03:00:00" }, /jobs\.nightly\.cron: expected five fields/],
      [{ timezone: "Mars/Olympus" }, /jobs\.nightly\.timezone: expected a zone/],
    ] as const) {
      const { shop } = await openWith(job);
      assert.throws(() => jobsOf(shop.context), fault);
    }
  });
});
