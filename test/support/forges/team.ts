// A shop whose project lands through pull requests, with a colleague who has a clone of their own.
import assert from "node:assert/strict";
import type { Script } from "../scripted-agents";
import type { Files } from "../machine";
import type { Shop } from "../shop";
import { shops } from "../shop";
import { startFront } from "./front";
import type { Host, Hosted } from "./hosting";

const POLL_MS = 10_000;

export type Team<Own extends Hosted = Hosted> = Awaited<ReturnType<typeof join<Own>>>;

async function join<Own extends Hosted>(shop: Shop, host: Host, hosted: Own) {
  const front = await startFront(host.port);
  const { host: name } = new URL(front.url);
  shop.machine.env.FORGE_TOKEN = host.token;
  shop.settings({
    forges: { [name]: { kind: host.kind, url: front.url, tokenEnv: "FORGE_TOKEN" } },
  });
  shop.repo.git("remote", "add", "origin", `${front.url}/${hosted.path}.git`);
  shop.repo.git("push", "--quiet", hosted.gitUrl, "main");
  const clone = shop.machine.repo("colleague");
  const fetched = (branch: string) => {
    clone.git("fetch", "--quiet", hosted.gitUrl, branch);
    clone.git("checkout", "--quiet", "--detach", "FETCH_HEAD");
    return clone;
  };

  const team = {
    shop,
    hosted,
    front,
    fetched,
    configure(land: object = {}, rest: object = {}) {
      const usual = { via: "pull-request", ci: ["build"], poll: "10s", ciTimeout: "24h" };
      shop.configure({ land: { ...usual, ...land }, ...rest });
    },
    trunk: () => fetched("main").subjects("HEAD"),
    push(branch: string, message: string, files: Files) {
      const commit = fetched(branch).commit(message, files);
      clone.git("push", "--quiet", hosted.gitUrl, `HEAD:refs/heads/${branch}`);
      return commit;
    },
    /** The clock goes on to the next look at the forge, and the engine does all that it can. */
    async look(afterMs = POLL_MS) {
      shop.clockOffsetMs += afterMs;
      await shop.settle();
    },
    async until(condition: () => unknown) {
      for (let looks = 0; !(await condition()); looks++) {
        const standing = shop.context.store.tasks.open().map(({ wait }) => wait?.because);
        assert.ok(looks < 300, `It never came to ${String(condition)}: ${standing.join(" ")}`);
        await team.look();
      }
    },
    waits: (id: number, reason: RegExp) =>
      team.until(() => reason.test(shop.task(id).reason ?? "")),
    async pull(id: number) {
      const pulls = await hosted.pulls();
      return pulls.find(({ number }) => number === shop.task(id).pullRequest?.number);
    },
    /** Adds a task, and runs it until its pull request waits for CI. */
    async propose(title: string, build?: Script, more?: Parameters<Shop["add"]>[2]) {
      const id = shop.add(title, build, more);
      await team.waits(id, /^CI has not reported/);
      return { id, ...(await team.pull(id)) };
    },
    /** The heads that CI has passed. */
    passed: new Set<string>(),
    async runCi() {
      for (const { head, state } of await hosted.pulls()) {
        if (state === "open" && !team.passed.has(head))
          await hosted.report(head, "build", "success");
        team.passed.add(head);
      }
    },
    /** CI passes whatever is pushed, until this holds. */
    withCi: (condition: () => unknown) => team.until(() => team.runCi().then(condition)),
    lands: (...ids: number[]) =>
      team.withCi(() => shop.states(...ids).every((state) => state === "done")),
    history: (id: number) =>
      shop
        .task(id)
        .history.map(({ text }) => text)
        .join("\n"),
  };
  team.configure();
  return team;
}

/** Starts a forge for the suite, and returns the function that gives a test its team. */
export function teams<Own extends Hosted>(
  start: (test: Mocha.Context) => Promise<Host & { create(): Promise<Own>; faults?: unknown[] }>,
) {
  const open = shops();
  const joined: Team<Own>[] = [];
  let host: Awaited<ReturnType<typeof start>>;
  before(async function () {
    host = await start(this);
  });
  afterEach(() => {
    const fronts = joined.splice(0).map(({ front }) => front);
    for (const front of fronts) front.stop();
    assert.deepEqual(host.faults?.splice(0) ?? [], []);
  });
  after(() => host?.stop());
  return async () => {
    joined.push(await join(await open(), host, (await host.create()) as Own));
    return joined.at(-1);
  };
}
