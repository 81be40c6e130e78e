// The process that builds a code map. It takes one job, and its parent then ends it.
import { constants, setPriority } from "node:os";
import { messageOf, Refusal } from "../../core/refusal";
import { Git } from "../../git/git";
import { MapCache, READ_TIMEOUT_MS } from "./cache";
import type { Done, FromMapper, ToMapper } from "./mapper";
import { answer } from "./queries";
import { updateMap } from "./update";

async function run({ cwd, env, question, isInBackground, ...job }: ToMapper): Promise<Done> {
  if (isInBackground) setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  const git = new Git(cwd, env);
  const update = await updateMap(git, job);
  if (!question) return { update };
  const ask = (cache: MapCache): Promise<Done["answer"]> => answer(git, cache, job.dist, question);
  return { update, answer: await MapCache.with(job.file, READ_TIMEOUT_MS, ask) };
}

function obstacleOf(error: unknown): FromMapper {
  const next = error instanceof Refusal ? error.next : 'Run "millwright map --rebuild".';
  return { because: messageOf(error), next };
}

process.on("disconnect", () => process.exit());
process.on("message", (job: ToMapper) => {
  void run(job)
    .catch(obstacleOf)
    .then((reply) => process.send?.(reply));
});
