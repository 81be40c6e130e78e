// What a forge must offer. The calls that forges have in common are here, and each has a folder for the rest.
import * as z from "zod";
import type {
  BranchRules,
  Check,
  Discussion,
  Issue,
  MergeMethod,
  Pull,
  Remark,
} from "../core/pull-requests/forge";
import { Refusal } from "../core/refusal";
import type { Api } from "./api";
import { commentShape, issueShape, labelShape, listOf, login, sameName } from "./shapes";
import { ForgeError, statusOf, unless } from "./errors";

/** The forge merges only if the branch is still at `head`. */
export type Merge = { number: number; head: string; title: string; body: string };

export type QueueStanding =
  { kind: "asked"; ticket: string } | { kind: "queued" } | { kind: "out"; because: string };

export type MergeQueue = {
  isRequiredFor(branch: string): Promise<boolean>;
  join(merge: Merge): Promise<QueueStanding>;
  standing(number: number, ticket: string | null): Promise<QueueStanding>;
};

export type RepositoryName = { owner: string; name: string };

/** An authentication provider of the editor's, and what to ask of it. */
export type EditorSignIn = { name: string; provider: string; scopes: string[] };

/** What is known of a kind of forge before any request. `url` is where a person opens it. */
export type ForgeKind = {
  /** Offered for a host that is no kind's `publicUrl`. */
  selfHostedName: string;
  publicUrl?: string;
  apiUrl: (url: string) => string;
  headers: Record<string, string>;
  /** The least time between two requests that change something. */
  writeGapMs: number;
  open(api: Api, repository: RepositoryName, fork?: RepositoryName): Forge;
  editorSignIn?(
    url: string,
    editorSetting: (key: string) => string | undefined,
  ): EditorSignIn | undefined;
};

type Label = z.infer<typeof labelShape>;

const LABEL_COLOUR = "6a737d";

/** One repository. Every method throws a `ForgeError` when the forge cannot be reached, or refuses. */
export abstract class Forge {
  protected readonly path: string;
  readonly mergeQueue: MergeQueue | undefined;

  constructor(
    protected readonly api: Api,
    protected readonly repository: RepositoryName,
    /** Where the branches of pull requests are, if not in the repository itself. */
    protected readonly fork?: RepositoryName,
  ) {
    this.path = `/repos/${repository.owner}/${repository.name}`;
  }

  abstract rules(branch: string): Promise<BranchRules>;
  abstract pull(number: number): Promise<Pull>;
  /** In any state. */
  abstract findPull(branch: string, base: string): Promise<Pull | undefined>;
  abstract discussion(number: number): Promise<Discussion>;
  abstract checks(commit: string): Promise<Check[]>;
  abstract merge(merge: Merge, method: MergeMethod): Promise<void>;
  /** Who last gave the issue this label. */
  abstract labeller(number: number, label: string): Promise<string | undefined>;
  /** How a new issue names a label. */
  protected abstract labelKey(label: Label): string | number;

  /** The details that the forge has of a failed check. */
  async explain(check: Check): Promise<string> {
    return check.detail;
  }

  me(): Promise<string> {
    return this.api.get(login, "/user");
  }

  /** Whether the token's own user may push. */
  mayPush({ owner, name } = this.repository): Promise<boolean> {
    const shape = z.object({ permissions: z.object({ push: z.boolean() }).optional() });
    return this.api
      .get(shape, `/repos/${owner}/${name}`)
      .then(({ permissions }) => permissions?.push === true);
  }

  async canWrite(user: string): Promise<boolean> {
    if (user === "") return false;
    const path = `${this.path}/collaborators/${encodeURIComponent(user)}/permission`;
    const { permission } = await this.api
      .get(z.object({ permission: z.string() }), path)
      .catch(unless([404], { permission: "none" }));
    return ["write", "maintain", "admin", "owner"].includes(permission);
  }

  /**
   * Whose words on a pull request count. From a fork that is the token's own user too. A forge may not
   * tell such an outsider who can write, but it does list who can be assigned.
   */
  async hasSay(user: string): Promise<boolean> {
    if (!this.fork) return this.canWrite(user);
    if (sameName(user, await this.me())) return true;
    return this.canWrite(user).catch((error: unknown) => {
      const isUntold =
        error instanceof ForgeError ? statusOf(error) === 403 : error instanceof Refusal;
      if (!isUntold) throw error;
      return this.isAssignable(user);
    });
  }

  protected async isAssignable(user: string): Promise<boolean> {
    const assignable = await this.api.list(listOf(login), `${this.path}/assignees`);
    return assignable.some((one) => sameName(one, user));
  }

  /** How a new pull request names its branch. */
  protected headOf(branch: string): Record<string, string> {
    return { head: this.fork ? `${this.fork.owner}:${branch}` : branch };
  }

  async openPull(
    branch: string,
    rest: { base: string; title: string; body: string },
  ): Promise<Pull> {
    const made = z.object({ number: z.number() });
    const pull = { ...this.headOf(branch), ...rest };
    return this.pull((await this.api.send(made, "POST", `${this.path}/pulls`, pull)).number);
  }

  async editPull(
    number: number,
    changes: { title: string } | { body: string } | { state: "closed" },
  ): Promise<void> {
    await this.api.send(z.unknown(), "PATCH", `${this.path}/pulls/${number}`, changes);
  }

  async requestReviews(number: number, reviewers: string[]): Promise<void> {
    const path = `${this.path}/pulls/${number}/requested_reviewers`;
    // An outsider may not ask for reviews.
    const tolerated = this.fork ? [403, 404, 422] : [422];
    await this.api.send(z.unknown(), "POST", path, { reviewers }).catch(unless(tolerated, null));
  }

  /** Those of the conversation, not of reviews. */
  async comments(number: number): Promise<Remark[]> {
    const path = `${this.path}/issues/${number}/comments`;
    const comments = await this.api.list(listOf(commentShape), path);
    return comments.map(({ id, user, body }) => ({ key: `said ${id}`, author: user, text: body }));
  }

  async comment(number: number, body: string): Promise<void> {
    await this.api.send(z.unknown(), "POST", `${this.path}/issues/${number}/comments`, { body });
  }

  issue(number: number): Promise<Issue | undefined> {
    const path = `${this.path}/issues/${number}`;
    return this.api.get(issueShape, path).catch(unless([404, 410], undefined));
  }

  /** Oldest first. Gitea ignores a label that it does not know, so the filter is applied again. */
  async labelled(label: string): Promise<Issue[]> {
    const issues = await this.#issues({ state: "open", labels: label });
    return issues.filter(({ labels }) => labels.some((own) => sameName(own, label)));
  }

  issuesChangedSince(sinceMs: number): Promise<Issue[]> {
    return this.#issues({ state: "all", since: new Date(sinceMs).toISOString() });
  }

  async openIssue(issue: { title: string; body: string; labels: string[] }): Promise<Issue> {
    const path = `${this.path}/labels`;
    const known = await this.api.list(listOf(labelShape), path);
    const labels: (string | number)[] = [];
    for (const name of issue.labels) {
      const label =
        known.find((one) => sameName(one.name, name)) ??
        (await this.api.send(labelShape, "POST", path, { name, color: LABEL_COLOUR }));
      labels.push(this.labelKey(label));
    }
    return this.api.send(issueShape, "POST", `${this.path}/issues`, { ...issue, labels });
  }

  async #issues(filter: Record<string, string>): Promise<Issue[]> {
    const query = new URLSearchParams(filter).toString();
    const found = await this.api.list(listOf(issueShape), `${this.path}/issues?${query}`);
    return found.filter(({ isPull }) => !isPull).toSorted((a, b) => a.number - b.number);
  }
}
