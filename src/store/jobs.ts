import * as z from "zod";
import { type JobState, jobStateSchema } from "../core/learning/schedule";
import { type Database, json } from "./database";

const jobRow = z.object({ state: json(jobStateSchema) });

/** What the scheduler remembers of each job that the settings name. */
export class Jobs {
  constructor(private readonly database: Database) {}

  get(name: string): JobState | undefined {
    return this.database.first(jobRow, "SELECT state FROM jobs WHERE name = ?", name)?.state;
  }

  set(name: string, state: JobState): void {
    this.database.write("INSERT OR REPLACE INTO jobs (name, state) VALUES (?, ?)", name, state);
  }
}
