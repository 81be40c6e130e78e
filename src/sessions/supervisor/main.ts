// Runs one session to its end. Its input is JSON on standard input.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { messageOf } from "../../core/refusal";
import { redacted } from "../../core/secrets/secret";
import type { Ending } from "../../core/workflows/session";
import { retryWhileDiskIsFull } from "../../system/disk";
import { tryLock } from "../../system/lock";
import { raiseSignal } from "../../system/signal";
import { openSqlite } from "../../system/sqlite";
import { unpaid, unpriced } from "../endings";
import { writeAtomically } from "../../system/atomic-write";
import {
  LOAD_SANDBOX,
  makeTempFolder,
  type SupervisorInput,
  type SessionFiles,
  sessionFiles,
  type StoredSpec,
} from "../folder";
import { endSessionProcesses, removeTemp } from "../cleanup";
import { isShell } from "../spec";
import { redactorFor } from "./redaction";
import { openSession, type Session } from "./session";
import { runShell } from "./shell";

/** Two contenders for a free lock can both fail at first. The one who waits then gets it. */
const LOCK_TIMEOUT_MS = 500;

async function supervise(given: SupervisorInput): Promise<void> {
  const files = sessionFiles(given.folder);
  const lock = tryLock(files.lock, LOCK_TIMEOUT_MS);
  if (!lock || existsSync(files.ending) || existsSync(files.started)) return;

  // It comes from the same build as this program, as the input does, so it needs no schema.
  const spec: StoredSpec = JSON.parse(readFileSync(files.spec, "utf8"));
  writeFileSync(files.started, "");
  process.on("uncaughtException", (error) => {
    // No engine may be running to notice, and nothing else bounds the agent.
    console.error(error);
    void endSessionProcesses(spec.token).then(() => process.exit(1));
  });

  const ending = await runInTemp(files, spec, given).catch(crashed);
  await endSessionProcesses(spec.token);
  await removeTemp(spec.temp);
  const text = JSON.stringify(redacted(ending, redactorFor(given)));
  await retryWhileDiskIsFull(() => writeAtomically(files.ending, text));
  lock.release();
  raiseSignal(given.signalsFolder);
}

async function runInTemp(
  files: SessionFiles,
  spec: StoredSpec,
  { secrets, hidden, signalsFolder }: SupervisorInput,
): Promise<Ending> {
  if (existsSync(files.stop)) return unpaid({ kind: "stopped" });
  if (!existsSync(spec.cwd)) {
    return unpaid({ kind: "failed", because: `The folder ${spec.cwd} is gone.`, tail: "" });
  }
  makeTempFolder(spec.temp);
  return run(await openSession(files, spec, secrets, signalsFolder, hidden));
}

/** Start-up is on every task's path, so the runners load only for an agent. */
async function run(session: Session): Promise<Ending> {
  const { work } = session.spec;
  if (isShell(work)) return runShell(work, session);
  const { runnerOf } = await import("../runners/table");
  return runnerOf(work).run(work, session);
}

function crashed(error: unknown): Ending {
  const because = `The session's supervisor failed: ${messageOf(error)}`;
  return unpriced({ kind: "failed", because, tail: "" });
}

/** It may be started ahead of its session, so it loads what it needs before it reads its input. */
async function main(): Promise<void> {
  openSqlite(":memory:", 0).close();
  if (process.argv.includes(LOAD_SANDBOX)) (await import("../sandbox/confine")).sandboxLibrary();
  const input = readFileSync(0, "utf8");
  if (input !== "") await supervise(JSON.parse(input));
  process.exit(0);
}

void main();
