// Puts an attempt's cost, and a builder's edits, under the attempt's own ref.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { messageOf } from "../core/refusal";
import type { Ending } from "../core/session";
import { commitTree } from "../git/changes";
import { attemptRef, Exchange } from "../git/exchange";
import { tipsOf } from "../git/repository";
import { readJson } from "../sessions/read-json";
import type { Spending } from "../sessions/remote/protocol";
import { remove } from "../system/remove";
import { AGENT, AttemptFolder } from "./attempt-folder";
import { repositoryFor, type Station, workerFolders } from "./station";

/** A builder's edits are paid for, so they outwait a short outage. */
const RESTS_MS = [1000, 5000, 15_000, 60_000];

/** What `owedFile` holds. */
const debtSchema = z.object({ project: z.string(), commit: z.string() });

/**
 * The commit's message is the receipt. Temporal drops the report of an attempt that it has given up,
 * and then this is the only way by which the cost arrives. Returns the commit.
 */
export async function sendReceipt(
  station: Station,
  folder: AttemptFolder,
  { costUsd }: Ending,
  editedTree?: string,
): Promise<string> {
  const { run, attempt, executor } = folder;
  const debt = debtSchema.parse(readJson(folder.owedFile, debtSchema));
  const { git } = await repositoryFor(station, debt.project);
  const [base] = await tipsOf(git, [debt.commit]);
  const receipt: Spending = {
    attempt,
    worker: station.name,
    meter: executor.meter(AGENT),
    costUsd,
  };
  const change = { tree: editedTree ?? base.tree, base };
  const { commit } = await commitTree(git, change, JSON.stringify(receipt));
  const rests = editedTree === undefined ? [] : [...RESTS_MS];
  for (;;) {
    try {
      await new Exchange(git, station.remote).push(commit, attemptRef(run, attempt));
      rmSync(folder.owedFile, { force: true });
      return commit;
    } catch (error) {
      const restMs = station.leaving.aborted ? undefined : rests.shift();
      const because = `It cannot push to ${station.remote}. ${messageOf(error)}`;
      if (restMs === undefined) throw new Error(because);
      station.say(because);
      await sleep(restMs);
    }
  }
}

/**
 * Sends the receipts that a killed worker or a failed push left owing, and deletes old logs. An
 * agent that is still running has lost its worker, and is stopped first.
 */
export async function settleOld(
  station: Station,
  isUnderWay: (folder: AttemptFolder) => boolean,
  retentionMs: number,
): Promise<void> {
  for (const name of readdirSync(workerFolders(station.home).attempts)) {
    const [run = "", attempt] = name.split(".");
    const folder = new AttemptFolder(station, run, Number(attempt));
    if (!existsSync(folder.path) || isUnderWay(folder)) continue;
    try {
      const isOld = Date.now() - statSync(folder.path).mtimeMs > retentionMs;
      if (isOld) await remove(folder.path);
      if (!existsSync(folder.owedFile)) continue;
      await sendReceipt(station, folder, await folder.outwait(AGENT, AbortSignal.abort()));
    } catch (error) {
      station.say(`The cost of an earlier attempt is not yet sent. ${messageOf(error)}`);
    }
  }
}
