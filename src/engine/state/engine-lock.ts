import { readdirSync } from "node:fs";
import { join } from "node:path";
import { STORE_VERSION } from "../../store/database";
import type { Home } from "../../system/home";
import type { Installation } from "../../system/installation";
import { type Lock, tryLock } from "../../system/lock";

const SEAT = "engine.lock";

function isHeld(file: string): boolean {
  const lock = tryLock(file);
  lock?.release();
  return lock === undefined;
}

/** The right to run the engine. Claims are locks too, so a process that dies leaves none behind. */
export class Seat {
  readonly #folder: string;
  readonly #claimName: string;
  #seat: Lock | undefined;
  #claim: Lock | undefined;

  constructor(home: Home, installation: Installation) {
    this.#folder = home.state;
    this.#claimName = `claim-${STORE_VERSION}-${installation.version}.lock`;
  }

  /** Whether this process has the seat now. If not, it keeps a claim on it. */
  take(): boolean {
    this.#claim ??= tryLock(join(this.#folder, this.#claimName));
    if (!this.isWantedByNewer()) this.#seat ??= tryLock(join(this.#folder, SEAT));
    return this.#seat !== undefined;
  }

  isWantedByNewer(): boolean {
    return readdirSync(this.#folder)
      .filter((name) => /^claim-.*\.lock$/.test(name) && name !== this.#claimName)
      .filter((name) => name.localeCompare(this.#claimName, "en", { numeric: true }) > 0)
      .some((name) => isHeld(join(this.#folder, name)));
  }

  leave(): void {
    this.#seat?.release();
    this.#claim?.release();
    this.#seat = this.#claim = undefined;
  }
}

export function engineIsRunning(home: Home): boolean {
  return isHeld(join(home.state, SEAT));
}
