import { readdirSync } from "node:fs";
import { join } from "node:path";
import { STORE_VERSION } from "../../store/database";
import type { Home } from "../../system/home";
import type { Installation } from "../../system/installation";
import { type Lock, tryLock } from "../../system/lock";

const LOCK_FILE = "engine.lock";

function isHeld(file: string): boolean {
  const lock = tryLock(file);
  lock?.release();
  return lock === undefined;
}

/** The right to run the engine. Claims are locks too, so a process that dies leaves none behind. */
export class EngineLock {
  readonly #folder: string;
  readonly #claimName: string;
  #lock: Lock | undefined;
  #claim: Lock | undefined;

  constructor(home: Home, installation: Installation) {
    this.#folder = home.state;
    this.#claimName = `claim-${STORE_VERSION}-${installation.version}.lock`;
  }

  /** Whether this process has the lock now. If not, it keeps a claim on it. */
  take(): boolean {
    this.#claim ??= tryLock(join(this.#folder, this.#claimName));
    if (!this.isWantedByNewer()) this.#lock ??= tryLock(join(this.#folder, LOCK_FILE));
    return this.#lock !== undefined;
  }

  isWantedByNewer(): boolean {
    return readdirSync(this.#folder)
      .filter((name) => /^claim-.*\.lock$/.test(name) && name !== this.#claimName)
      .filter((name) => name.localeCompare(this.#claimName, "en", { numeric: true }) > 0)
      .some((name) => isHeld(join(this.#folder, name)));
  }

  leave(): void {
    this.#lock?.release();
    this.#claim?.release();
    this.#lock = this.#claim = undefined;
  }
}

export function engineIsRunning(home: Home): boolean {
  return isHeld(join(home.state, LOCK_FILE));
}
