// Takes the place of the executors that an evaluation makes for itself, in the bundle.
import type { Ending } from "../../../src/core/workflows/session";
import type { SessionSpec } from "../../../src/sessions/spec";
import { Journal } from "../journal";
import { goodFate } from "../scenario";
import { ScriptedExecutor, type Session } from "../sessions/scripted-executor";

/** With no ending, the session runs until it is stopped. */
type Play = (session: Session) => Ending | undefined;

let play: Play;

export function playScratchSessionsWith(next: Play) {
  play = next;
}

class ScratchExecutor extends ScriptedExecutor {
  constructor() {
    super(new Journal(), goodFate);
  }

  override async start(id: number, spec: SessionSpec) {
    await super.start(id, spec);
    const session = this.sessions.at(-1)!;
    session.ending = play(session);
  }

  override stop(id: number) {
    for (const session of this.live().filter((one) => one.id === id))
      session.ending = { outcome: { kind: "stopped" }, model: null, costUsd: 0.25, heard: [] };
  }

  close() {}
}

export { ScratchExecutor as LocalExecutor, ScratchExecutor as RemoteExecutor };
