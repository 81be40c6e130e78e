// One repository of the GitHub stand-in. Its branches, conflicts and merges are a real bare repository's.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Hosted, User } from "./hosting";

export type Thread = {
  number: number;
  title: string;
  body: string;
  user: string;
  isOpen: boolean;
  labels: { name: string; by: string }[];
  comments: { id: number; user: string; body: string }[];
  pull?: {
    branch: string;
    isFromFork?: boolean;
    /** The last head that was seen, which stays once the branch is gone. */
    head: string;
    /** The head and base that mergeability has been worked out for. */
    examined?: string;
    merged?: { commit: string; by: string };
    isQueued?: boolean;
    requested: string[];
    reviews: { id: number; user: string; state: string; body: string; onLine?: string }[];
  };
};

/** By user. */
export const TOKENS = { owner: "made-up-github-token", reader: "made-up-reader-token" };

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Forge",
  GIT_AUTHOR_EMAIL: "forge@example.invalid",
  GIT_COMMITTER_NAME: "Forge",
  GIT_COMMITTER_EMAIL: "forge@example.invalid",
};
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:#|GH-)(\d+)/gi;
const REVIEW_STATES = { approve: "APPROVED", changes: "CHANGES_REQUESTED", comment: "COMMENTED" };

/** Each start of a workflow makes a suite. */
type Run = {
  id: number;
  commit: string;
  name: string;
  state: string;
  text: string;
  suite?: number;
  workflow?: number;
};

export class GitHubRepository implements Hosted {
  readonly threads: Thread[] = [];
  readonly labels: string[] = [];
  readonly runs: Run[] = [];
  /** The older of GitHub's two systems for CI. */
  readonly statuses: { commit: string; context: string; state: string }[] = [];
  rules = {
    checks: [] as string[],
    approvals: 0,
    hasMergeQueue: false,
    isStrict: false,
    /** Classic protection, of which REST shows neither the queue nor the linear history. */
    isClassic: false,
    isLinear: false,
    methods: ["squash"],
  };
  #forkUrl: string | undefined;
  #lastId = 0;

  constructor(
    readonly path: string,
    readonly gitUrl: string,
  ) {
    execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", gitUrl], {
      env: ENV,
    });
  }

  nextId() {
    return ++this.#lastId;
  }

  #git(args: string[], env = {}) {
    const run = spawnSync("git", args, {
      cwd: this.gitUrl,
      env: { ...ENV, ...env },
      encoding: "utf8",
    });
    return run.status === 0 ? run.stdout.trim() : undefined;
  }

  /** Nothing packs a stand-in's refs, and nearly every request reads some. */
  #ref(name: string, folder = this.gitUrl) {
    const file = join(folder, "refs", name);
    return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
  }

  tip(branch: string, folder = this.gitUrl) {
    return this.#ref(`heads/${branch}`, folder);
  }

  tipOf({ branch, isFromFork }: Pick<Thread["pull"], "branch" | "isFromFork">) {
    return this.tip(branch, isFromFork ? this.#forkUrl : this.gitUrl);
  }

  thread(number: number | string) {
    const thread = this.threads[Number(number) - 1];
    const { pull } = thread ?? {};
    const tip = pull && thread.isOpen && this.tipOf(pull);
    if (tip && tip !== this.#ref(`pull/${number}/head`)) {
      if (pull.isFromFork) this.#git(["fetch", "--quiet", this.#forkUrl, pull.branch]);
      pull.head = tip;
      this.#git(["update-ref", `refs/pull/${number}/head`, tip]);
    }
    if (tip === undefined && pull) thread.isOpen = false;
    return thread;
  }

  add(thread: Pick<Thread, "title" | "body" | "user" | "pull">, labels: string[] = []) {
    const own = labels.map((name) => ({ name, by: "owner" }));
    const number = this.threads.length + 1;
    this.threads.push({ ...thread, number, isOpen: true, labels: own, comments: [] });
    return this.thread(number);
  }

  /** Undefined on a conflict. */
  mergedTree({ pull }: Thread) {
    return this.#git(["merge-tree", "--write-tree", "main", pull.head]);
  }

  isBehind({ pull }: Thread) {
    return this.rules.isStrict && this.#git(["merge-base", "main", pull.head]) !== this.tip("main");
  }

  isBlocked({ pull }: Thread) {
    const passes = (name: string) =>
      this.runs.some(
        (run) => run.commit === pull.head && run.name === name && run.state === "success",
      );
    const approvals = pull.reviews.filter(({ state }) => state === "APPROVED").length;
    return !this.rules.checks.every(passes) || approvals < this.rules.approvals;
  }

  #finish(thread: Thread, commit: string, by: string, words: string) {
    this.#git(["update-ref", "refs/heads/main", commit]);
    Object.assign(thread.pull, { merged: { commit, by }, isQueued: false });
    thread.isOpen = false;
    for (const [, number] of `${words}\n${thread.body}`.matchAll(CLOSES))
      if (this.thread(number)) this.thread(number).isOpen = false;
    return commit;
  }

  squash(thread: Thread, by: string, message = `${thread.title} (#${thread.number})`) {
    const commit = this.#git(["commit-tree", this.mergedTree(thread), "-p", "main", "-m", message]);
    return this.#finish(thread, commit, by, message);
  }

  mergeCommit(thread: Thread, by: string, message: string) {
    const parents = ["-p", "main", "-p", thread.pull.head];
    const commit = this.#git(["commit-tree", this.mergedTree(thread), ...parents, "-m", message]);
    return this.#finish(thread, commit, by, message);
  }

  /** Trunk must not have moved. */
  rebase(thread: Thread, by: string) {
    let tip = this.tip("main");
    for (const commit of this.#git(["rev-list", "--reverse", `main..${thread.pull.head}`]).split(
      "\n",
    )) {
      const [email, date, ...message] = this.#git([
        "log",
        "-1",
        "--format=%ae%n%aI%n%B",
        commit,
      ]).split("\n");
      const author = { GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
      tip = this.#git(
        ["commit-tree", `${commit}^{tree}`, "-p", tip, "-m", message.join("\n")],
        author,
      );
    }
    return this.#finish(thread, tip, by, "");
  }

  async pulls() {
    const threads = this.threads
      .filter(({ pull }) => pull)
      .map(({ number }) => this.thread(number));
    return threads.map(
      ({ number, title, body, isOpen, pull: { branch, head, merged, requested } }) => {
        const state = merged ? "merged" : isOpen ? "open" : "closed";
        return { number, title, body, branch, head, requested, state } as const;
      },
    );
  }

  async examined(number: number) {
    return this.thread(number);
  }

  async comments(number: number) {
    return this.thread(number).comments.map(({ body }) => body);
  }

  async issues() {
    const issues = this.threads.filter(({ pull }) => !pull);
    return issues.map(({ number, title, body, isOpen, labels }) => {
      return { number, title, body, isOpen, labels: labels.map(({ name }) => name) };
    });
  }

  async report(commit: string, name: string, state: string, text = "") {
    const known = this.runs.find((run) => run.commit === commit && run.name === name);
    if (known) Object.assign(known, { state, text });
    else this.runs.push({ id: this.nextId(), commit, name, state, text });
  }

  async protect(rules: Partial<GitHubRepository["rules"]>) {
    Object.assign(this.rules, rules);
  }

  async allowOnly(method: string) {
    this.rules.methods = [method];
  }

  async fork() {
    this.#forkUrl = this.gitUrl.replace(/owner(?=\/[^/]+$)/, "reader");
    this.#git(["clone", "--quiet", "--bare", this.gitUrl, this.#forkUrl]);
    return {
      path: this.path.replace("owner", "reader"),
      gitUrl: this.#forkUrl,
      token: TOKENS.reader,
    };
  }

  async say(user: string, number: number, body: string) {
    this.thread(number).comments.push({ id: this.nextId(), user, body });
  }

  async askForReview(number: number, user: string) {
    this.thread(number).pull.requested.push(user);
  }

  async review(
    user: User,
    number: number,
    { verdict, text, onLine }: Parameters<Hosted["review"]>[2],
  ) {
    const { pull } = this.thread(number);
    pull.requested = pull.requested.filter((other) => other !== user);
    pull.reviews.push({
      id: this.nextId(),
      user,
      state: REVIEW_STATES[verdict],
      body: text,
      onLine,
    });
  }

  async describe(number: number, body: string) {
    this.thread(number).body = body;
  }

  async merge(number: number, how: "squash" | "rebase") {
    const thread = this.thread(number);
    return how === "squash" ? this.squash(thread, "writer") : this.rebase(thread, "writer");
  }

  async close(number: number) {
    this.thread(number).isOpen = false;
  }

  async openIssue(user: User, title: string, body: string, labels?: string[]) {
    return this.add({ user, title, body }, labels).number;
  }
}
