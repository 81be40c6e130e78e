// GitHub's merge queue. REST takes a pull request in, and only GraphQL says whether it is still there.
import * as z from "zod";
import type { Api } from "../api";
import type { MergeQueue, QueueStanding, RepositoryName } from "../forge";
import { words } from "../shapes";
import { ForgeError, unless } from "../errors";

const IN_QUEUE = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { isInMergeQueue } }
}`;

const HAS_QUEUE = `query ($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) { mergeQueue(branch: $branch) { id } }
}`;

/** A server too old for merge queues answers with errors and no data. */
const hasQueue = z
  .object({ data: z.object({ repository: z.object({ mergeQueue: z.object({}).nullable() }) }) })
  .transform(({ data }) => data.repository.mergeQueue !== null)
  .catch(false);

const inQueue = z
  .object({
    data: z.object({
      repository: z.object({ pullRequest: z.object({ isInMergeQueue: z.boolean() }) }),
    }),
  })
  .transform(({ data }) => data.repository.pullRequest.isInMergeQueue);

/** "merged" counts as queued, since the next look at the pull request finds the merge. */
const request = z
  .object({ status: z.string(), details: z.object({ message: words, uuid: words }) })
  .transform(({ status, details: { message, uuid } }): QueueStanding => {
    if (status === "pending") return { kind: "asked", ticket: uuid };
    return status === "failed" ? { kind: "out", because: message } : { kind: "queued" };
  });

/** A 409 names the request that is already under way. */
function earlierRequest(error: unknown): QueueStanding {
  const what = error instanceof ForgeError ? error.what : undefined;
  const earlier =
    what?.kind === "refused" && what.status === 409 && request.safeParse(what.body).data;
  if (earlier) return earlier;
  throw error;
}

export function githubMergeQueue(api: Api, { owner, name }: RepositoryName): MergeQueue {
  const graphqlUrl = `${api.url.replace(/\/v3$/, "")}/graphql`;
  const path = (number: number): string => `/repos/${owner}/${name}/pulls/${number}/merge-async`;
  return {
    isRequiredFor: (branch) =>
      api
        .send(hasQueue, "POST", graphqlUrl, {
          query: HAS_QUEUE,
          variables: { owner, name, branch },
        })
        .catch(unless([403, 404], false)),

    join: ({ number, head }) =>
      api
        .send(request, "PUT", path(number), { sha: head, merge_action: "merge_queue" })
        .catch(earlierRequest),

    async standing(number, ticket) {
      // A ticket is forgotten after a day.
      const asked =
        ticket &&
        (await api
          .get(request, `${path(number)}/${encodeURIComponent(ticket)}`)
          .catch(unless([404], undefined)));
      if (asked) return asked;
      const query = { query: IN_QUEUE, variables: { owner, name, number } };
      const isQueued = await api.send(inQueue, "POST", graphqlUrl, query);
      return isQueued ? { kind: "queued" } : { kind: "out", because: "" };
    },
  };
}
