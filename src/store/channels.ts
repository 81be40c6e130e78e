import * as z from "zod";
import { type ChannelState, channelStateSchema, NEW_CHANNEL } from "../core/capacity/channel";
import { type Database, json } from "./database";

const channelRow = z.object({ state: json(channelStateSchema) });

export class Channels {
  constructor(private readonly database: Database) {}

  get(name: string): ChannelState {
    return (
      this.database.first(channelRow, "SELECT state FROM channels WHERE name = ?", name)?.state ??
      NEW_CHANNEL
    );
  }

  /** Writes only if something differs, so it is cheap to call on every tick. */
  update(name: string, changes: Partial<ChannelState>): void {
    const isSame = (state: ChannelState): boolean =>
      JSON.stringify(state) === JSON.stringify({ ...state, ...changes });
    if (isSame(this.get(name))) return;
    this.database.transaction(() => {
      const state = { ...this.get(name), ...changes };
      this.database.write(
        "INSERT OR REPLACE INTO channels (name, state) VALUES (?, ?)",
        name,
        state,
      );
    });
  }
}
