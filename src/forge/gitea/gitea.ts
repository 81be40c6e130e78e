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
import { Refusal } from "../../core/refusal";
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

/** `mergeable` is false for a conflict and while Gitea is still checking, and ignores protection. */
const giteaPull = pullShape
  .extend({ mergeable: z.boolean() })
  .transform((pull) => pullFrom(pull, pull.mergeable ? "clean" : "unknown"));

const review = commentShape.extend({
  state: z.string(),
  dismissed: z.boolean(),
  comments_count: z.number(),
  team: z.object({ name: z.string() }).nullish(),
});

const team = z.object({ id: z.number(), units_map: z.record(z.string(), z.string()).nullish() });

const onLine = commentShape.extend({ path: z.string(), position: z.number() });

const verdicts: Record<string, Review["verdict"]> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changes",
};

const checkStates: Record<string, Check["state"]> = {
  pending: "pending",
  success: "passed",
  skipped: "passed",
  failure: "failed",
  error: "failed",
  warning: "failed",
};

const branchShape = z.object({
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
});

const methodSettings: Record<MergeMethod, string> = {
  squash: "allow_squash_merge",
  merge: "allow_merge_commits",
  rebase: "allow_rebase",
  "rebase-merge": "allow_rebase_explicit",
  "fast-forward-only": "allow_fast_forward_only_merge",
};

export class Gitea extends Forge {
  async rules(branch: string): Promise<BranchRules> {
    const rules = await this.api.get(
      branchShape,
      `${this.path}/branches/${encodeURIComponent(branch)}`,
    );
    const checks = rules.enable_status_check ? rules.status_check_contexts : [];
    const settings = await this.api.get(z.record(z.string(), z.unknown()), this.path);
    const methods = mergeMethods.filter((method) => settings[methodSettings[method]] === true);
    return { checks, approvals: rules.required_approvals, mergeQueue: "none", methods };
  }

  pull(number: number): Promise<Pull> {
    return this.api.get(giteaPull, `${this.path}/pulls/${number}`);
  }

  /** The list's own filter by branch is silently ignored. */
  findPull(branch: string, base: string): Promise<Pull | undefined> {
    const from = this.fork ? encodeURIComponent(`${this.fork.owner}/${this.fork.name}:`) : "";
    const path = `${this.path}/pulls/${encodeURIComponent(base)}/${from}${branch}`;
    return this.api.get(giteaPull, path).catch(unless([404], undefined));
  }

  /**
   * Only a repository's admins may ask what somebody else may do, and the answer is "read" for one
   * who writes through a team. Anybody may list who can be assigned: the writers of a person's
   * repository, but also the readers of an organisation's.
   */
  override async canWrite(user: string): Promise<boolean> {
    if (!(await this.isAssignable(user))) return false;
    const teams = await this.api.get(listOf(team), `${this.path}/teams`).catch(unless([405], null));
    if (teams === null) return true;
    const answers = [await super.canWrite(user).catch(unless([403], undefined))];
    for (const { id } of teams.filter(({ units_map }) => units_map?.["repo.code"] === "write"))
      answers.push(await this.#isInTeam(id, user));
    if (answers.includes(true) || !answers.includes(undefined)) return answers.includes(true);
    throw new Refusal(
      `Gitea does not tell this token whether ${user} has write access.`,
      'Give Millwright a token with "read:organization", of an owner of the organisation.',
    );
  }

  /** Undefined if the token may not ask. */
  #isInTeam(id: number, user: string): Promise<boolean | undefined> {
    return this.api
      .get(login, `/teams/${id}/members/${encodeURIComponent(user)}`)
      .then(() => true, unless([404], false))
      .catch(unless([403], undefined));
  }

  /** A request for a review is itself a review here, and is pending while it is that person's last. */
  async discussion(number: number): Promise<Discussion> {
    const path = `${this.path}/pulls/${number}/reviews`;
    const all = (await this.api.list(listOf(review), path)).toSorted((a, b) => a.id - b.id);
    const sent = all.filter(({ state }) => state !== "PENDING");
    const remarks: Remark[] = [];
    for (const { id, user, body, state, comments_count } of sent) {
      if (state === "REQUEST_CHANGES" || state === "COMMENT")
        remarks.push({ key: `review ${id}`, author: user, text: body });
      const own =
        comments_count > 0 ? await this.api.get(listOf(onLine), `${path}/${id}/comments`) : [];
      for (const one of own) {
        const place = placeOf(one.path, one.position);
        remarks.push({ key: `line ${one.id}`, author: one.user, text: one.body, place });
      }
    }
    const last = new Map(sent.map(({ user, team, state }) => [team?.name ?? user, state]));
    return {
      requested: [...last].flatMap(([who, state]) => (state === "REQUEST_REVIEW" ? who : [])),
      reviews: sent.flatMap(({ user, state, dismissed }) => {
        const verdict = verdicts[state];
        return verdict ? { author: user, verdict: dismissed ? "dismissed" : verdict } : [];
      }),
      remarks,
    };
  }

  /** The combined status gives no link to its next page, so the history is read, newest winning. */
  async checks(commit: string): Promise<Check[]> {
    const status = z.object({
      id: z.number(),
      context: z.string(),
      status: z.string(),
      description: words,
      target_url: words,
    });
    const history = await this.api.list(listOf(status), `${this.path}/commits/${commit}/statuses`);
    const latest = new Map(
      history.toSorted((a, b) => a.id - b.id).map((one) => [one.context, one]),
    );
    return [...latest.values()].map(({ context, status: state, description, target_url }) => ({
      name: context,
      state: checkStates[state] ?? "stopped",
      detail: `${description}\n${target_url}`.trim(),
    }));
  }

  /** Gitea ignores GitHub's `sha`, and would merge whatever the head is. */
  async merge({ number, head, title, body }: Merge, method: MergeMethod): Promise<void> {
    await this.api.send(z.unknown(), "POST", `${this.path}/pulls/${number}/merge`, {
      Do: method,
      head_commit_id: head,
      MergeTitleField: title,
      MergeMessageField: body,
    });
  }

  async labeller(number: number, label: string): Promise<string | undefined> {
    const event = commentShape.extend({
      type: z.string(),
      label: z.object({ name: z.string() }).nullish(),
    });
    const events = await this.api.list(listOf(event), `${this.path}/issues/${number}/timeline`);
    // The body is "1" where the label was added, and empty where it was taken off.
    return events.findLast(
      (one) => one.type === "label" && one.body === "1" && sameName(one.label?.name ?? "", label),
    )?.user;
  }

  protected labelKey({ id }: { id: number }): number {
    return id;
  }
}
