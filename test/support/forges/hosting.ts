// What the contract suite needs of a forge: a repository, and people and CI who act on it.
export type User = "owner" | "writer" | "reader";

type HostedPull = {
  number: number;
  title: string;
  body: string;
  branch: string;
  head: string;
  state: "open" | "closed" | "merged";
  requested: string[];
};

type HostedIssue = {
  number: number;
  title: string;
  body: string;
  labels: string[];
  isOpen: boolean;
};

export type Hosted = {
  /** Such as owner/shop. */
  path: string;
  /** People's way to it, which does not pass the front. */
  gitUrl: string;
  pulls(): Promise<HostedPull[]>;
  /** Resolves once the forge has seen that head, and would merge it. */
  examined(number: number, head?: string): Promise<unknown>;
  comments(number: number): Promise<string[]>;
  issues(): Promise<HostedIssue[]>;
  report(
    commit: string,
    name: string,
    state: "pending" | "success" | "failure",
    text?: string,
  ): Promise<unknown>;
  protect(rules: { checks?: string[]; approvals?: number }): Promise<unknown>;
  /** No other way of merging is allowed. */
  allowOnly(method: "merge" | "rebase"): Promise<unknown>;
  /** The reader forks it. */
  fork(): Promise<{ path: string; gitUrl: string; token: string }>;
  say(user: User, number: number, text: string): Promise<unknown>;
  askForReview(number: number, user: User): Promise<unknown>;
  /** `onLine` is a comment on the first line of a.txt. */
  review(
    user: User,
    number: number,
    review: { verdict: "approve" | "changes" | "comment"; text: string; onLine?: string },
  ): Promise<unknown>;
  describe(number: number, body: string): Promise<unknown>;
  merge(number: number, how: "squash" | "rebase"): Promise<unknown>;
  close(number: number): Promise<unknown>;
  /** The owner adds the labels. */
  openIssue(user: User, title: string, body: string, labels?: string[]): Promise<number>;
};

export type Host = {
  kind: "github" | "gitea";
  port: number;
  /** The owner's. */
  token: string;
  create(): Promise<Hosted>;
  stop(): Promise<void>;
};
