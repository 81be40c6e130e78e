// The drills of the models, on the sample project. They show what no real commit does, such as refusing nonsense.
import { totalCost } from "../core/capacity/cost";
import { type SpotCheck, spotCheckSchema } from "../core/evaluation/shape";
import { readyOrRefused } from "../drills/drill-context";
import type { ModelDrill } from "../drills/model-drills";
import { drillModels } from "../drills/models";
import { Scratch } from "../drills/scratch";
import { roleNamed, trunkTip } from "../engine/state/project-context";
import { digest } from "../system/fingerprint";
import { printOf } from "./entrants";
import { giveWay, type Job, recalled, remember } from "./job";

export async function spotCheck(job: Job, drill: ModelDrill): Promise<SpotCheck> {
  const { operator, signal, say } = job;
  const key = digest(["drill", drill.kind, roleNamed(operator, drill.role), printOf(drill.model)]);
  const known = recalled(job, key, spotCheckSchema);
  if (known) return known;

  await giveWay(job);
  const tip = readyOrRefused(await trunkTip(operator));
  const scratch = await Scratch.open(operator);
  try {
    const { value: finding } = await drillModels({ operator, tip, scratch, signal, say }, [
      drill,
    ]).next();
    const { subject, text, outcome } = finding;
    const cost = totalCost(scratch.homeContext.store.ledger.charges({ sinceMs: 0 }));
    const result = { subject, text, isPassed: outcome === "passed", cost };
    if (scratch.latest?.outcome?.kind === "finished") remember(job, key, result);
    return result;
  } finally {
    await scratch.close();
  }
}
