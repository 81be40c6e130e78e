// Puts an attempt's cost, and a builder's edits, under the attempt's own ref.
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { messageOf } from "../core/refusal";
import type { Ending } from "../core/workflows/session";
import { commitTree } from "../git/changes";
import { attemptRef, Exchange } from "../git/exchange";
import type { Git } from "../git/git";
import { tipsOf } from "../git/repository";
import { removeThreads, threadOf } from "../sessions/threads";
import { readJson } from "../sessions/read-json";
import type { Order, Spending } from "../sessions/executors/temporal/protocol";
import { remove } from "../system/remove";
import { AGENT, AttemptFolder } from "./attempt-folder";
import { repositoryFor, type WorkerContext, workerFolders } from "./context";

const MAX_RETRY_DELAY_MS = 60_000;

/** The edits are paid for, so pushing them is retried through an outage until `signal` ends the attempt. */
type Edits = { git: Git; tree: string; signal: AbortSignal };

/** What `pendingReceiptFile` holds. */
const pendingSchema = z.object({ project: z.string(), commit: z.string() });

/** Call it before the agent starts, so that the next process sends the receipt if this one is killed. */
export function markReceiptPending(folder: AttemptFolder, { project, parcel }: Order): void {
  const owed: z.infer<typeof pendingSchema> = { project, commit: parcel.commit };
  writeFileSync(folder.pendingReceiptFile, JSON.stringify(owed));
}

/**
 * The commit's message is the receipt. Temporal drops the report of an attempt that it has abandoned, and
 * then this is the only way by which the cost arrives. Returns the commit.
 */
export async function sendReceipt(
  worker: WorkerContext,
  folder: AttemptFolder,
  { costUsd }: Ending,
  edits?: Edits,
): Promise<string> {
  const { run, attempt, executor } = folder;
  const owed = pendingSchema.parse(readJson(folder.pendingReceiptFile, pendingSchema));
  const { git } = edits ?? (await repositoryFor(worker, owed.project));
  const [base] = await tipsOf(git, [owed.commit]);
  const receipt: Spending = {
    attempt,
    worker: worker.name,
    meter: executor.meter(AGENT),
    costUsd,
  };
  const change = { tree: edits?.tree ?? base.tree, base };
  const { commit } = await commitTree(git, change, JSON.stringify(receipt));
  for (let tries = 0; ; tries++) {
    try {
      await new Exchange(git, worker.remote).push(commit, attemptRef(run, attempt));
      rmSync(folder.pendingReceiptFile, { force: true });
      return commit;
    } catch (error) {
      const because = `It cannot push to ${worker.remote}. ${messageOf(error)}`;
      if (!edits || edits.signal.aborted) throw new Error(because);
      worker.say(because);
      if (tries === 0) folder.notice(`The worker keeps the edits, and goes on trying. ${because}`);
      const restMs = Math.min(1000 * 2 ** tries, MAX_RETRY_DELAY_MS);
      await sleep(restMs, undefined, { signal: edits.signal }).catch(() => {});
    }
  }
}

async function discard(folder: AttemptFolder): Promise<void> {
  const thread = threadOf(folder.folderOf(AGENT));
  if (thread) await removeThreads([thread.env], [thread.id]);
  await remove(folder.path);
}

/**
 * Sends the receipts that a killed worker or a failed push left pending, and deletes old logs. An agent that
 * is still running has lost its worker, and is stopped first.
 */
export async function sendPendingReceipts(
  worker: WorkerContext,
  isUnderWay: (folder: AttemptFolder) => boolean,
  retentionMs: number,
): Promise<void> {
  for (const name of readdirSync(workerFolders(worker.home).attempts)) {
    const [run = "", attempt] = name.split(".");
    const folder = new AttemptFolder(worker, run, Number(attempt));
    if (!existsSync(folder.path) || isUnderWay(folder)) continue;
    try {
      const isOld = Date.now() - statSync(folder.path).mtimeMs > retentionMs;
      if (isOld) await discard(folder);
      if (!existsSync(folder.pendingReceiptFile)) continue;
      await sendReceipt(worker, folder, await folder.waitFor(AGENT, AbortSignal.abort()));
    } catch (error) {
      worker.say(`The cost of an earlier attempt is not yet sent. ${messageOf(error)}`);
    }
  }
}
