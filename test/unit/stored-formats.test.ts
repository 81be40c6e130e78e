import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type HomeContext, openHomeContext, storeFile } from "../../src/engine/state/context";
import { worktreeOf } from "../../src/engine/work/take-over/programs";
import { openIdeas } from "../../src/engine/api/views/backlog";
import { noteAt } from "../../src/engine/api/views/memory";
import { queueOf } from "../../src/engine/api/views/queue";
import { listTasks, showTask } from "../../src/engine/api/views/tasks";
import { openHome } from "../../src/system/home";
import { installationAt } from "../../src/system/installation";
import { openSqlite } from "../../src/system/sqlite";
import { checkout, TestMachine } from "../support/machine";

async function withStore(
  format: number | string,
  read: (context: HomeContext) => void,
  edits = "",
) {
  const machine = new TestMachine();
  const sqlite = openSqlite(storeFile(openHome(machine.homeRoot)), 0);
  sqlite.exec(readFileSync(join(checkout, `test/fixtures/stores/format-${format}.sql`), "utf8"));
  sqlite.exec(edits);
  sqlite.close();
  const context = await openHomeContext(machine.homeRoot, installationAt(checkout), machine.env);
  try {
    read(context);
  } finally {
    context.close();
    machine.remove();
  }
}

describe("a store that an earlier release wrote", () => {
  it("opens whole from format 1", () =>
    withStore(1, (context) => {
      const tasks = listTasks(context, 1).map(({ id }) => showTask(context, 1, id));
      assert.deepEqual(
        tasks.map(({ state, rounds, sessions }) => `${state} ${rounds} ${sessions.length}`),
        [
          "done 1 3",
          "done 2 4",
          "done 1 0",
          "waiting 1 2",
          "waiting 0 0",
          "cancelled 0 0",
          "waiting 2 2",
          "done 1 1",
          "done 1 1",
        ],
      );
      assert.deepEqual(
        [tasks[3].criteria, tasks[3].stream, tasks[4].after],
        [["It works"], "shop", [4]],
      );
      assert.match(tasks[1].gates.find(({ passed }) => !passed).summary, /percentage over 100/);
      assert.deepEqual([tasks[1].undoneBy, tasks[1].criteriaResults[0].met], [3, true]);
      assert.deepEqual([tasks[4].contractVersion, tasks[4].body], [2, "List each item."]);
      assert.deepEqual(
        context.store.ballots.open(1).map(({ colour, tasks: reached }) => [colour, reached]),
        [
          ["yellow", [1]],
          ["red", [4]],
          ["red", [7]],
        ],
      );
      assert.match(context.store.backlog.open(1, "debt")[0].text, /A dull name/);
      assert.equal(openIdeas(context.store, 1)[0].task, 7);
      assert.match(tasks[6].proceedings.plan, /1\. \[ \] Index names/);
      assert.deepEqual([tasks[8].parent, tasks[7].proceedings.entries.length], [8, 2]);
      assert.match(noteAt(context.store, 1, "facts/cents.md").text, /price\.txt:1 \[confirmed at/);
      assert.equal(context.store.jobs.get("nightly").schedule, "0 3 1 1 * UTC");
      assert.deepEqual(context.store.footprints.of(1).paths, ["price.txt"]);
      assert.equal(context.store.messages.hasUnheardNote(5), true);
      assert.equal(context.store.projects.get(1).paused, true);
      assert.ok(context.store.worktrees.ofProject(1).length >= 2);
      assert.notEqual(context.store.channels.get("puppet").setup, "");
    }));

  it("opens whole from format 2", () =>
    withStore(2, (context) => {
      const { chat, forgeWatches, pullRequests, remoteRuns, suggestions } = context.store;
      const [landed, proposed] = listTasks(context, 1).map(({ id }) => showTask(context, 1, id));
      assert.deepEqual([landed.state, landed.pullRequest.number], ["done", 1]);
      assert.deepEqual([proposed.issue.number, proposed.pullRequest.number], [2, 3]);
      assert.match(proposed.reason, /^CI has not reported/);
      assert.deepEqual(
        pullRequests.live(1).map(({ taskId, pushed }) => [taskId, pushed.round]),
        [[2, 1]],
      );
      assert.equal(forgeWatches.find(1).label, "ready");

      assert.deepEqual([chat.link().user.id, chat.isMarked("told ballot 1")], [1001, true]);
      assert.match(chat.cards.ofBallots()[0].buttons[0][0].command, /^vote 1 /);
      assert.equal(chat.cards.find(5).about.held.text, "Sand the sill");
      assert.deepEqual(
        chat.deliveries().map(({ taskId, stage }) => [taskId, stage]),
        [[2, "sent"]],
      );

      assert.deepEqual(
        suggestions.open(1).map(({ text, flow }) => [text, flow?.steps[0].target]),
        [
          ["Red is for errors.", undefined],
          ["Pays", "Paid"],
        ],
      );
      const { worker, checked, awaited } = remoteRuns.named("lease-1");
      assert.deepEqual([worker, checked.passed, awaited.length], ["north", 3, 1]);
    }));

  it("opens whole from format 2 with tasks in the operator's hands", () =>
    withStore("2-taken-over", (context) => {
      const [held, handedBack] = queueOf(context, 1).items;
      assert.deepEqual([held.topic, held.actions.includes("handBack")], ["takenOver", true]);
      assert.match(worktreeOf(context, held.id).path, /agents-\d$/);
      assert.equal(
        context.store.tasks.get(handedBack.id).progress.takeOver.summary,
        "Used less oil.",
      );
    }));

  for (const format of [1, 2, "2-taken-over"]) {
    it(`keeps every field of each task's progress from format ${format}`, () =>
      withStore(
        format,
        ({ home, store }) => {
          const sqlite = openSqlite(storeFile(home), 0);
          const rows = sqlite.prepare("SELECT * FROM before").all() as {
            id;
            progress;
            isLeashed;
          }[];
          sqlite.close();
          assert.ok(rows.length > 1);
          for (const row of rows) {
            const { origin, progress, counters, build, isSelfFiled } = store.tasks.get(row.id);
            const { setbacks, ...unchanged } = JSON.parse(row.progress);
            assert.deepEqual(
              { ...origin, ...progress, ...counters, ...build },
              { ...unchanged, failures: setbacks },
            );
            assert.equal(isSelfFiled, row.isLeashed === 1);
          }
        },
        `UPDATE tasks SET isLeashed = 1,
         progress = json_set(progress, '$.losses', json('[]'), '$.role', 'null', '$.setbacks', 2) WHERE id = 2;
       CREATE TABLE before AS SELECT * FROM tasks`,
      ));
  }

  it("opens from format 2 although one task's row is damaged", () =>
    withStore(
      "2-taken-over",
      ({ store }) => {
        assert.deepEqual(
          store.tasks.open().map(({ id }) => id),
          [2],
        );
        assert.match(store.unreadableRows().join(), /^Row 1 of the store's tasks cannot be read/);
      },
      "UPDATE tasks SET progress = '{' WHERE id = 1",
    ));

  it("learns again from format 2 what that may have had wrong", () =>
    withStore(
      2,
      ({ store }) => {
        assert.ok(store.worktrees.ofProject(1).every(({ setupStamp }) => setupStamp === null));
        assert.equal(store.channels.get("puppet").isSubscription, null);
      },
      `UPDATE worktrees SET setupStamp = 'unconfined';
       UPDATE channels SET state = json_set(state, '$.isSubscription', json('true'))`,
    ));

  it("opens whole from format 3", () =>
    withStore(3, (context) => {
      const [denial, hook] = context.store.ballots.open(1);
      assert.deepEqual(
        [denial.topic, denial.options.map(({ effect }) => effect)],
        ["access", ["grant", "withhold"]],
      );
      assert.match(hook.facts[0].diff, /\+npm test/);
      assert.deepEqual(context.store.sessions.ofTask(1).at(-1).outcome.denials, [
        { grant: "read", subject: "/projects/user/prices.csv" },
      ]);
    }));
});
