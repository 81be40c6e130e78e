// Stops the sessions that an evaluation has left at work.
import { allEnded } from "../core/all-ended";
import { messageOf, Refusal } from "../core/refusal";
import { Scratch } from "../drills/scratch";
import type { Payer } from "../drills/spending";
import { lockEvaluation } from "../engine/api/views/evaluation";
import type { HomeContext } from "../engine/state/context";
import { suspend } from "./line";

/** Outlasts a process that only asks whether an evaluation runs. It is short, as the editor waits. */
const LOCK_TIMEOUT_MS = 200;
const STOP_AGAIN = 'Stop it on its page in the editor, or run "millwright evaluate stop".';

/**
 * A failure with one does not leave another's sessions spending.
 * `why` is the failure that ended the evaluation, which a failure to stop must not hide.
 */
export async function stopAll(operator: Payer, why = ""): Promise<void> {
  const suspendKept = async (key: string): Promise<void> => {
    const scratch = Scratch.kept(operator, key);
    await suspend(operator, scratch).finally(() => scratch.homeContext.close());
  };
  await allEnded([
    Scratch.closeAbandoned(operator),
    ...Scratch.keptKeys(operator).map(suspendKept),
  ]).catch((failure: unknown) => {
    const text = messageOf(failure);
    const earlier = why === "" || why.includes(text) ? "" : `${why} `;
    throw new Refusal(
      `${earlier}The evaluation's sessions may still be running. ${text}`,
      failure instanceof Refusal ? failure.next : STOP_AGAIN,
    );
  });
}

/** Does nothing unless a stop has been asked for. An evaluation that still runs sees to that itself. */
export async function finishStopping(home: HomeContext, projectId: number): Promise<void> {
  const { evaluations, projects } = home.store;
  const isAskedFor = (): boolean => evaluations.stateOf(projectId) === "stopping";
  if (!isAskedFor()) return;
  const project = projects.get(projectId);
  const lock = lockEvaluation(home, project, LOCK_TIMEOUT_MS);
  if (!lock) return;
  try {
    // It may have ended while this waited for its lock.
    if (!isAskedFor()) return;
    await stopAll({ ...home, project });
    evaluations.update(projectId, { state: "stopped" });
  } finally {
    lock.release();
  }
}
