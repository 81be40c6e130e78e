// The parts of the replies that GitHub and Gitea have in common.
import * as z from "zod";
import { OBJECT_ID } from "../core/commits/object-ids";
import type { Issue, Pull } from "../core/pull-requests/forge";

export const words = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** A deleted account is null. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "");

/** Gitea gives null for an empty list. */
export function listOf<T>(entry: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(entry)
    .nullish()
    .transform((entries) => entries ?? []);
}

/** These reach git's command line. */
const commitId = z.string().regex(OBJECT_ID);

const link = z.url({ protocol: /^https?$/ });

export const pullShape = z.object({
  number: z.number(),
  html_url: link,
  state: z.string(),
  merged: z.boolean(),
  merge_commit_sha: z.union([commitId, z.literal("")]).nullish(),
  merged_by: login,
  draft: z.boolean().default(false),
  title: words,
  body: words,
  head: z.object({ sha: commitId }),
  base: z.object({ ref: z.string() }),
});

export function pullFrom(pull: z.infer<typeof pullShape>, mergeState: Pull["mergeState"]): Pull {
  return {
    number: pull.number,
    url: pull.html_url,
    state: pull.merged ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.sha,
    base: pull.base.ref,
    title: pull.title,
    body: pull.body,
    // Before a merge, GitHub names a test merge commit here.
    mergeCommit: (pull.merged && pull.merge_commit_sha) || null,
    mergedBy: pull.merged_by || null,
    isDraft: pull.draft,
    mergeState,
  };
}

export const commentShape = z.object({ id: z.number(), user: login, body: words });

export const labelShape = z.object({ id: z.number(), name: z.string() });

export const issueShape: z.ZodType<Issue> = z
  .object({
    number: z.number(),
    html_url: link,
    title: z.string(),
    body: words,
    user: login,
    state: z.string(),
    labels: listOf(z.union([z.string(), z.object({ name: words }).transform(({ name }) => name)])),
    pull_request: z.unknown().optional(),
  })
  .transform(({ html_url, user, state, pull_request, ...rest }) => ({
    ...rest,
    url: html_url,
    author: user,
    isOpen: state === "open",
    isPull: Boolean(pull_request),
  }));

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const placeOf = (path: string, line: number | null | undefined): string =>
  line ? `${path}:${line}` : path;
