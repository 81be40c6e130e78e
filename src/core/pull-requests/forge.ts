// What a forge says, in the same terms for every forge.

export type Pull = {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  head: string;
  /** The branch that it would be merged into. */
  base: string;
  title: string;
  body: string;
  mergeCommit: string | null;
  mergedBy: string | null;
  isDraft: boolean;
  /** `unknown` is still being worked out, and on Gitea may be a conflict. */
  mergeState: "clean" | "conflict" | "behind" | "blocked" | "unknown";
};

/** `stopped` ended with no verdict on the code, as a cancelled run does. */
export type Check = {
  name: string;
  state: "pending" | "passed" | "failed" | "stopped";
  detail: string;
  /** The forge's id for the run, if it has more details. */
  run?: { id: number; hasLog: boolean };
};

/** A comment on a pull request. `key` is unique within it. */
export type Remark = { key: string; author: string; text: string; place?: string };

export type Review = { author: string; verdict: "approved" | "changes" | "dismissed" };

/** `reviews` are oldest first. `requested` are the people and teams who have not answered. */
export type Discussion = { requested: string[]; reviews: Review[]; remarks: Remark[] };

/** In order of preference. */
export const mergeMethods = [
  "squash",
  "merge",
  "rebase",
  "rebase-merge",
  "fast-forward-only",
] as const;
export type MergeMethod = (typeof mergeMethods)[number];

/** These put each of the branch's own commits on trunk, and a rebase drops what a merge commit changed. */
export const needsOneCommit = (method: MergeMethod | undefined): boolean =>
  method !== undefined && method !== "squash" && method !== "merge";

export type BranchRules = {
  /** Names, or on Gitea patterns. */
  checks: string[];
  approvals: number;
  /** `unknown` takes another request to settle. */
  mergeQueue: "required" | "none" | "unknown";
  methods: MergeMethod[];
};

export type Issue = {
  number: number;
  url: string;
  title: string;
  body: string;
  author: string;
  labels: string[];
  isOpen: boolean;
  isPull: boolean;
};

/** Where a remote points: the host as it is written, and the last two parts of the path. */
export function remoteAddress(url: string): { host: string; owner: string; name: string } | null {
  const [, host, path] =
    /^https?:\/\/(?:[^/]*@)?([^/]+)\/(.+)$/i.exec(url) ??
    /^(?:ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/i.exec(url) ??
    /^(?:[^/@]+@)?([^/:]{2,}):(?!\/\/)(.+)$/.exec(url) ??
    [];
  const parts = /(?:^|\/)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(path ?? "");
  const [, owner, name] = parts ?? [];
  return host && owner && name ? { host: host.toLowerCase(), owner, name } : null;
}

export const generationLabel = (generation: number): string => `generation-${generation}`;

/** The highest generation in the labels, so that caps on self-filed work hold across a forge. */
export function generationOf(labels: readonly string[]): number {
  const named = labels.map((label) => Number(/^generation-(\d{1,3})$/i.exec(label)?.[1] ?? 0));
  return Math.max(0, ...named);
}
