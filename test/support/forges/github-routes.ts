// What the GitHub stand-in answers. Each reply names only the fields that matter; the rest is filled in.
import type { GitHubRepository, Thread } from "./github-repository";

export type Asked = {
  repo: GitHubRepository;
  user: string;
  /** The parts of the path, by the names that the route gives them. */
  path: Record<string, string>;
  query: URLSearchParams;
  body: any;
  /** The page of a list that was asked for. */
  page: <T>(entries: T[]) => T[];
};
type Reply = [status: number, body: unknown];

const REPO = "/repos/{owner}/{repo}";
const PULL = `${REPO}/pulls/{pull_number}`;
const ISSUE = `${REPO}/issues/{issue_number}`;
const PERMISSIONS = { owner: "admin", writer: "write" };

const link = (repo: GitHubRepository, rest: string) =>
  `https://github.invalid/${repo.path}/${rest}`;
const pullOf = ({ repo, path }: Asked) => repo.thread(path.pull_number);
const issueOf = ({ repo, path }: Asked) => repo.thread(path.issue_number);
const refusal = (status: number, message: string): Reply => [status, { message }];

/** The first look after a push finds it still being worked out. */
function mergeState(repo: GitHubRepository, thread: Thread) {
  const { pull } = thread;
  const before = pull.examined;
  pull.examined = `${pull.head} ${repo.tip("main")}`;
  if (before !== pull.examined || !thread.isOpen) return "unknown";
  if (repo.mergedTree(thread) === undefined) return "dirty";
  if (repo.isBehind(thread)) return "behind";
  if (repo.isBlocked(thread)) return "blocked";
  const runs = repo.runs.filter(({ commit }) => commit === pull.head);
  return runs.every(({ state }) => state === "success") ? "clean" : "unstable";
}

function briefPull(repo: GitHubRepository, { number, title, body, isOpen, pull }: Thread) {
  return {
    number,
    title,
    body,
    html_url: link(repo, `pull/${number}`),
    state: isOpen ? "open" : "closed",
    draft: false,
    head: { ref: pull.branch, sha: pull.head },
    base: { ref: "main" },
    // Before a merge this names a trial commit.
    merge_commit_sha: pull.merged?.commit ?? "f".repeat(40),
    requested_reviewers: pull.requested.map((login) => ({ login })),
    requested_teams: [],
  };
}

function wholePull(repo: GitHubRepository, thread: Thread) {
  const { merged } = thread.pull;
  const state = mergeState(repo, thread);
  return {
    ...briefPull(repo, thread),
    merged: merged !== undefined,
    merged_by: merged ? { login: merged.by } : null,
    mergeable: state === "unknown" ? null : state !== "dirty",
    mergeable_state: state,
  };
}

function wholeIssue(
  repo: GitHubRepository,
  { number, title, body, user, isOpen, labels, pull }: Thread,
) {
  return {
    number,
    title,
    body,
    html_url: link(repo, `issues/${number}`),
    user: { login: user },
    state: isOpen ? "open" : "closed",
    labels: labels.map(({ name }) => ({ name })),
    ...(pull && { pull_request: {} }),
  };
}

function mergeNow(asked: Asked): Reply {
  const { repo, body } = asked;
  const thread = pullOf(asked);
  if (repo.rules.hasMergeQueue) return refusal(405, "Changes must be made through the merge queue");
  if (body.sha && body.sha !== thread.pull.head) return refusal(409, "Head branch was modified.");
  if (!thread.isOpen || repo.isBlocked(thread) || !repo.mergedTree(thread))
    return refusal(405, "Pull Request is not mergeable");
  const method = body.merge_method;
  if (!repo.rules.methods.includes(method) || (method === "merge" && repo.rules.isLinear))
    return refusal(405, "Merge commits are not allowed on this repository.");
  const how = { squash: "squash", merge: "mergeCommit", rebase: "rebase" }[method];
  const sha = repo[how](thread, "owner", `${body.commit_title}\n\n${body.commit_message}`);
  return [200, { sha, merged: true }];
}

function rulesOf({ rules }: GitHubRepository) {
  if (rules.isClassic) return [];
  const checks = rules.checks.map((context) => ({ context }));
  return [
    { type: "required_status_checks", parameters: { required_status_checks: checks } },
    { type: "pull_request", parameters: { required_approving_review_count: rules.approvals } },
    ...(rules.hasMergeQueue ? [{ type: "merge_queue" }] : []),
  ];
}

const said = ({ id, user, body }: Thread["comments"][number]) => ({
  id,
  user: { login: user },
  body,
});

export const routes: Record<string, (asked: Asked) => Reply> = {
  "GET /user": ({ user }) => [200, { login: user, two_factor_authentication: true }],
  [`GET ${REPO}`]: ({ repo, path, user }) => {
    const [allow_squash_merge, allow_merge_commit, allow_rebase_merge] = [
      "squash",
      "merge",
      "rebase",
    ].map((method) => repo.rules.methods.includes(method));
    const push = path.owner === user;
    const settings = push && { allow_squash_merge, allow_merge_commit, allow_rebase_merge };
    return [200, { permissions: { push }, ...settings }];
  },
  [`GET ${REPO}/assignees`]: () => [200, Object.keys(PERMISSIONS).map((login) => ({ login }))],
  [`GET ${REPO}/collaborators/{username}/permission`]: ({ path }) => [
    200,
    { permission: PERMISSIONS[path.username] ?? "read" },
  ],
  [`GET ${REPO}/branches/{branch}`]: ({ repo }) => [
    200,
    { protected: repo.rules.isClassic, protection: { required_status_checks: { contexts: [] } } },
  ],
  [`GET ${REPO}/rules/branches/{branch}`]: ({ repo, page }) => [200, page(rulesOf(repo))],

  [`GET ${REPO}/pulls`]: ({ repo, query, page }) => {
    const own = repo.threads.filter(
      ({ pull }) =>
        `${pull?.isFromFork ? "reader" : "owner"}:${pull?.branch}` === query.get("head"),
    );
    return [200, page(own).map((thread) => briefPull(repo, thread))];
  },
  [`POST ${REPO}/pulls`]: ({ repo, user, body: { head, title, body } }) => {
    const [branch, isFromFork] = [head.split(":").at(-1), head.startsWith("reader:")];
    const isTaken = repo.threads.some(({ pull, isOpen }) => isOpen && pull?.branch === branch);
    if (isTaken || !repo.tipOf({ branch, isFromFork })) return refusal(422, "Validation Failed");
    const pull = { branch, isFromFork, head: "", requested: [], reviews: [] };
    return [201, wholePull(repo, repo.add({ title, body, user, pull }))];
  },
  [`GET ${PULL}`]: (asked) => [200, wholePull(asked.repo, pullOf(asked))],
  [`PATCH ${PULL}`]: (asked) => {
    const thread = pullOf(asked);
    thread.title = asked.body.title ?? thread.title;
    thread.body = asked.body.body ?? thread.body;
    if (asked.body.state === "closed") [thread.isOpen, thread.pull.isQueued] = [false, false];
    return [200, wholePull(asked.repo, thread)];
  },
  [`POST ${PULL}/requested_reviewers`]: (asked) => {
    pullOf(asked).pull.requested.push(...asked.body.reviewers);
    return [201, briefPull(asked.repo, pullOf(asked))];
  },
  [`GET ${PULL}/reviews`]: (asked) => [
    200,
    asked
      .page(pullOf(asked).pull.reviews)
      .map((review) => ({ ...said(review), state: review.state })),
  ],
  [`GET ${PULL}/comments`]: (asked) => {
    const reviews = pullOf(asked).pull.reviews.filter(({ onLine }) => onLine);
    const place = { path: "a.txt", line: 1 };
    const comments = reviews.map(({ id, user, onLine: body }) => {
      return { ...said({ id, user, body }), ...place, pull_request_review_id: id };
    });
    return [200, asked.page(comments)];
  },
  [`PUT ${PULL}/merge`]: mergeNow,
  [`PUT ${PULL}/merge-async`]: (asked) => {
    const { pull } = pullOf(asked);
    pull.isQueued = asked.body.sha === pull.head;
    const details = {
      uuid: "ticket",
      merge_action: "merge_queue",
      expected_head_sha: asked.body.sha,
    };
    return [202, { status: "pending", details }];
  },
  [`GET ${PULL}/merge-async/{uuid}`]: (asked) => {
    const { isQueued, merged } = pullOf(asked).pull;
    return [200, { status: isQueued || merged ? "enqueued" : "failed", details: { message: "" } }];
  },

  [`GET ${REPO}/commits/{ref}/status`]: ({ repo, path, page }) => {
    const own = repo.statuses.filter(({ commit }) => commit === path.ref);
    const statuses = page(own).map(({ context, state }) => ({ context, state }));
    return [200, { state: own[0]?.state ?? "pending", statuses, total_count: own.length }];
  },
  [`GET ${REPO}/commits/{ref}/check-runs`]: ({ repo, path, page }) => {
    const own = repo.runs.filter(({ commit }) => commit === path.ref);
    const runs = page(own).map(({ id, name, state, suite = 0 }) => {
      const standing =
        state === "pending"
          ? { status: "in_progress" }
          : { status: "completed", conclusion: state };
      return { id, name, ...standing, check_suite: { id: suite }, app: { slug: "github-actions" } };
    });
    return [200, { total_count: own.length, check_runs: runs }];
  },
  [`GET ${REPO}/actions/runs`]: ({ repo, query, page }) => {
    const own = repo.runs.filter(({ commit }) => commit === query.get("head_sha"));
    const runs = page(own).map(({ suite = 0, workflow = 0 }) => {
      return { check_suite_id: suite, workflow_id: workflow, event: "pull_request" };
    });
    return [200, { total_count: own.length, workflow_runs: runs }];
  },
  [`GET ${REPO}/check-runs/{check_run_id}/annotations`]: () => [
    200,
    [{ path: ".github", start_line: 1, message: "Process completed with exit code 1." }],
  ],

  [`GET ${REPO}/labels`]: ({ repo, page }) => [200, page(repo.labels).map((name) => ({ name }))],
  [`POST ${REPO}/labels`]: ({ repo, body: { name } }) => [
    201,
    { id: repo.labels.push(name), name },
  ],
  [`GET ${REPO}/issues`]: ({ repo, query, page }) => {
    const label = query.get("labels")?.toLowerCase();
    const found = repo.threads
      .filter(({ isOpen }) => isOpen || query.get("state") === "all")
      .filter(({ labels }) => !label || labels.some(({ name }) => name.toLowerCase() === label));
    return [200, page(found.toReversed()).map((thread) => wholeIssue(repo, thread))];
  },
  [`POST ${REPO}/issues`]: ({ repo, body: { title, body, labels } }) => [
    201,
    wholeIssue(repo, repo.add({ title, body, user: "owner" }, labels)),
  ],
  [`GET ${ISSUE}`]: (asked) =>
    issueOf(asked) ? [200, wholeIssue(asked.repo, issueOf(asked))] : refusal(404, "Not Found"),
  [`GET ${ISSUE}/events`]: (asked) => [
    200,
    asked.page(issueOf(asked).labels).map(({ name, by }) => {
      return { event: "labeled", actor: { login: by }, label: { name } };
    }),
  ],
  [`GET ${ISSUE}/comments`]: (asked) => [200, asked.page(issueOf(asked).comments).map(said)],
  [`POST ${ISSUE}/comments`]: (asked) => {
    const comment = { id: asked.repo.nextId(), user: asked.user, body: asked.body.body };
    issueOf(asked).comments.push(comment);
    return [201, said(comment)];
  },
};
