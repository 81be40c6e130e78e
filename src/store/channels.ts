import * as z from "zod";
import { type ChannelState, channelStateSchema, NEW_CHANNEL } from "../core/capacity/channel";
import { type Database, json } from "./database";

const channelRow = z.object({ state: json(channelStateSchema) });

export class Channels {
  constructor(private readonly database: Database) {}

  get(name: string): ChannelState {
    const sql = "SELECT state FROM channels WHERE name = ?";
    return this.database.first(channelRow, sql, name)?.state ?? NEW_CHANNEL;
  }

  /** Writes only if something differs, so it is cheap to call on every tick. */
  update(name: string, changes: Partial<ChannelState>): void {
    const isSame = (state: ChannelState): boolean =>
      JSON.stringify(state) === JSON.stringify({ ...state, ...changes });
    if (isSame(this.get(name))) return;
    this.database.transaction(() => {
      const sql = "INSERT OR REPLACE INTO channels (name, state) VALUES (?, ?)";
      this.database.write(sql, name, { ...this.get(name), ...changes });
    });
  }
}
