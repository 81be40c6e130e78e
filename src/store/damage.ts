import { dirname } from "node:path";
import { DamagedStore } from "../core/damaged-store";
import { messageOf, Refusal } from "../core/refusal";
import { isDiskFull } from "../system/disk";

/** Turns SQLite's file errors into ones that name the file. Any other error passes through. */
export function namingDamage<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : "";
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(code) || messageOf(error) === "unsupported file format")
      throw new DamagedStore(file, messageOf(error));
    // Not a refusal, which would stop the engine: it goes on once there is room.
    if (/^SQLITE_(IOERR|CANTOPEN)/.test(code) && isDiskFull(dirname(file)))
      throw new Error(`The disk is full at ${dirname(file)}. Free some space.`, { cause: error });
    if (!/^SQLITE_(CANTOPEN|READONLY)/.test(code)) throw error;
    const because = `The store ${file} cannot be used: ${messageOf(error)}.`;
    throw new Refusal(because, "Check that you may read and write it, and its folder.");
  }
}
