// What has been decided about each fact, so that no question is asked twice.
import * as z from "zod";
import type { Ballot } from "../core/decisions/ballot";
import { type Fact, keyOf } from "../core/decisions/facts";
import { type Database, flag } from "./database";

const rulingRow = z.object({ ballotId: z.number(), isAllowed: flag });

export type Ruling = z.infer<typeof rulingRow>;

export class Rulings {
  constructor(private readonly database: Database) {}

  on(projectId: number, fact: Fact): Ruling | undefined {
    const sql = "SELECT * FROM rulings WHERE projectId = ? AND key = ?";
    return this.database.first(rulingRow, sql, projectId, keyOf(fact));
  }

  set({ id, projectId, facts }: Ballot, isAllowed: boolean): void {
    const sql = "INSERT OR REPLACE INTO rulings VALUES (?, ?, ?, ?)";
    for (const fact of facts) this.database.write(sql, projectId, keyOf(fact), id, isAllowed);
  }

  forget({ id, projectId }: Ballot): void {
    this.database.write("DELETE FROM rulings WHERE projectId = ? AND ballotId = ?", projectId, id);
  }
}
