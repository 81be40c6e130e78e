import * as z from "zod";
import type {
  BranchRules,
  Check,
  Discussion,
  MergeMethod,
  Pull,
  Remark,
  Review,
} from "../../core/pull-requests/forge";
import { mergeMethods } from "../../core/pull-requests/forge";
import { clipStart } from "../../core/text";
import { Forge, type Merge } from "../forge";
import {
  commentShape,
  listOf,
  login,
  placeOf,
  pullFrom,
  pullShape,
  sameName,
  words,
} from "../shapes";
import { unless } from "../errors";
import { isOfActions, latestRuns } from "./check-runs";
import { githubMergeQueue } from "./merge-queue";

const MAX_LOG_CHARACTERS = 6000;

const githubPull = pullShape.extend({
  mergeable_state: z.string(),
  requested_reviewers: listOf(login),
  requested_teams: listOf(z.object({ slug: z.string() })),
});

/** `unstable` means a check that does not pass. The CI guard decides whether that one still counts. */
const mergeStates: Record<string, Pull["mergeState"]> = {
  clean: "clean",
  has_hooks: "clean",
  unstable: "clean",
  dirty: "conflict",
  behind: "behind",
  blocked: "blocked",
};

const verdicts: Record<string, Review["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes",
  DISMISSED: "dismissed",
};

const checkStates: Record<string, Check["state"]> = {
  pending: "pending",
  success: "passed",
  neutral: "passed",
  skipped: "passed",
  failure: "failed",
  error: "failed",
  timed_out: "failed",
};

const status = z.object({
  context: z.string(),
  state: z.string(),
  description: words,
  target_url: words,
});

const rule = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_status_checks: listOf(z.object({ context: z.string() })),
      required_approving_review_count: z.number().default(0),
      allowed_merge_methods: z.array(z.string()).optional(),
    })
    .optional(),
});

/** Only those who may push are told. */
const methodSettings = z
  .object({
    allow_squash_merge: z.boolean(),
    allow_merge_commit: z.boolean(),
    allow_rebase_merge: z.boolean(),
  })
  .partial();

const branchShape = z.object({
  protected: z.boolean().default(false),
  protection: z
    .object({ required_status_checks: z.object({ contexts: listOf(z.string()) }).optional() })
    .optional(),
});

const lines = (...texts: string[]): string => texts.filter(Boolean).join("\n");

export class GitHub extends Forge {
  override readonly mergeQueue = githubMergeQueue(this.api, this.repository);

  /** Rulesets and classic protection are read apart. Some plans have no rulesets, and say 403. */
  async rules(branch: string): Promise<BranchRules> {
    const name = encodeURIComponent(branch);
    const { protection, ...classic } = await this.api.get(
      branchShape,
      `${this.path}/branches/${name}`,
    );
    const rules = await this.api
      .list(listOf(rule), `${this.path}/rules/branches/${name}`)
      .catch(unless([403, 404], []));
    const parameters = rules.flatMap((one) => one.parameters ?? []);
    const has = (wanted: string): boolean => rules.some(({ type }) => type === wanted);
    const settings = await this.api.get(methodSettings, this.path);
    const allowed: Partial<Record<MergeMethod, boolean>> = {
      squash: settings.allow_squash_merge !== false,
      merge: settings.allow_merge_commit !== false && !has("required_linear_history"),
      rebase: settings.allow_rebase_merge !== false,
    };
    return {
      checks: [
        ...(protection?.required_status_checks?.contexts ?? []),
        ...parameters.flatMap((one) => one.required_status_checks.map(({ context }) => context)),
      ],
      approvals: Math.max(0, ...parameters.map((one) => one.required_approving_review_count)),
      // Only GraphQL tells of a queue under classic protection.
      mergeQueue: has("merge_queue") ? "required" : classic.protected ? "unknown" : "none",
      methods: mergeMethods
        .filter((method) => allowed[method])
        .filter((method) =>
          parameters.every((one) => one.allowed_merge_methods?.includes(method) ?? true),
        ),
    };
  }

  async pull(number: number): Promise<Pull> {
    const pull = await this.api.get(githubPull, `${this.path}/pulls/${number}`);
    return pullFrom(pull, mergeStates[pull.mergeable_state] ?? "unknown");
  }

  async findPull(branch: string): Promise<Pull | undefined> {
    const head = encodeURIComponent(`${(this.fork ?? this.repository).owner}:${branch}`);
    const page = listOf(z.object({ number: z.number(), head: z.object({ ref: z.string() }) }));
    const pulls = await this.api.list(page, `${this.path}/pulls?state=all&head=${head}`);
    const own = pulls.find((pull) => pull.head.ref === branch);
    return own && this.pull(own.number);
  }

  async discussion(number: number): Promise<Discussion> {
    const path = `${this.path}/pulls/${number}`;
    const pull = await this.api.get(githubPull, path);
    const review = commentShape.extend({ state: z.string() });
    const reviews = await this.api.list(listOf(review), `${path}/reviews`);
    const onLine = commentShape.extend({
      path: z.string(),
      line: z.number().nullish(),
      pull_request_review_id: z.number().nullable(),
    });
    const comments = await this.api.list(listOf(onLine), `${path}/comments`);
    // The token may be the operator's, who can see their own review before they have sent it.
    const unsent = reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
    const remarks: Remark[] = [
      ...reviews
        .filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED")
        .map(({ id, user, body }) => ({ key: `review ${id}`, author: user, text: body })),
      ...comments
        .filter((one) => !unsent.includes(one.pull_request_review_id ?? 0))
        .map(({ id, user, body, path: file, line }) => {
          return { key: `line ${id}`, author: user, text: body, place: placeOf(file, line) };
        }),
    ];
    return {
      requested: [...pull.requested_reviewers, ...pull.requested_teams.map(({ slug }) => slug)],
      reviews: reviews.flatMap(({ user, state }) => {
        const verdict = verdicts[state];
        return verdict ? { author: user, verdict } : [];
      }),
      remarks,
    };
  }

  /** Reads both statuses and check runs. */
  async checks(commit: string): Promise<Check[]> {
    const path = `${this.path}/commits/${commit}`;
    const statusPage = z.object({ statuses: listOf(status) }).transform((page) => page.statuses);
    const statuses = await this.api.list(statusPage, `${path}/status`);
    const runs = await latestRuns(this.api, this.path, commit);
    return [
      ...statuses.map(({ context, state, description, target_url }): Check => {
        const detail = lines(description, target_url);
        return { name: context, state: checkStates[state] ?? "stopped", detail };
      }),
      ...runs.map((run): Check => ({
        name: run.name,
        state: run.status === "completed" ? (checkStates[run.conclusion] ?? "stopped") : "pending",
        detail: lines(run.output.title, run.output.summary, run.output.text),
        run: { id: run.id, hasLog: isOfActions(run) },
      })),
    ];
  }

  /** A log that cannot be had, as when it has expired, must not hold up the round. */
  override async explain({ detail, run }: Check): Promise<string> {
    if (!run) return detail;
    const note = z.object({ path: z.string(), start_line: z.number(), message: words });
    const notes = await this.api.get(listOf(note), `${this.path}/check-runs/${run.id}/annotations`);
    const log = run.hasLog
      ? await this.api.get(words, `${this.path}/actions/jobs/${run.id}/logs`).catch(() => "")
      : "";
    // What follows the last error is the runner clearing up.
    const end = log.indexOf("\n", log.lastIndexOf("##[error]"));
    const upToError = log.includes("##[error]") && end >= 0 ? log.slice(0, end) : log;
    return lines(
      detail,
      ...notes.map((one) => `${placeOf(one.path, one.start_line)}: ${one.message}`),
      clipStart(upToError.replaceAll(/^\d{4}-\S+Z /gm, ""), MAX_LOG_CHARACTERS),
    );
  }

  async merge({ number, head, title, body }: Merge, method: MergeMethod): Promise<void> {
    await this.api.send(z.unknown(), "PUT", `${this.path}/pulls/${number}/merge`, {
      merge_method: method,
      sha: head,
      commit_title: title,
      commit_message: body,
    });
  }

  async labeller(number: number, label: string): Promise<string | undefined> {
    const event = z.object({
      event: z.string(),
      actor: login,
      label: z.object({ name: z.string() }).optional(),
    });
    const events = await this.api.list(listOf(event), `${this.path}/issues/${number}/events`);
    return events.findLast(
      (one) => one.event === "labeled" && sameName(one.label?.name ?? "", label),
    )?.actor;
  }

  /** An organisation may own both a repository and its fork. */
  protected override headOf(branch: string): Record<string, string> {
    const { fork, repository } = this;
    const isSibling = fork && sameName(fork.owner, repository.owner);
    return {
      ...super.headOf(branch),
      ...(isSibling && { head_repo: `${fork.owner}/${fork.name}` }),
    };
  }

  protected labelKey({ name }: { name: string }): string {
    return name;
  }
}
