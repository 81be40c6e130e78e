import * as z from "zod";
import type { Database } from "./database";

/**
 * A query that every tick makes. It runs only if the store has changed, and a row that has not
 * changed gives the very object that it gave before, so callers can remember things by it.
 */
export class RowMemo<Row extends z.ZodObject> {
  readonly #sql: string;
  #stamp = "";
  #byText = new Map<string, z.output<Row>>();

  /** `source` is what follows FROM. One text a row is many times quicker to fetch than its columns. */
  constructor(
    private readonly database: Database,
    private readonly row: Row,
    source: string,
  ) {
    const columns = Object.keys(row.shape).map((name) => `'${name}', "${name}"`);
    this.#sql = `SELECT json_object(${columns.join()}) FROM ${source}`;
  }

  all(): z.output<Row>[] {
    const { stamp } = this.database;
    if (stamp !== this.#stamp) {
      const texts = this.database.column(z.string(), this.#sql);
      const valueOf = (text: string): z.output<Row> =>
        this.#byText.get(text) ?? this.row.parse(JSON.parse(text));
      this.#byText = new Map(texts.map((text) => [text, valueOf(text)]));
      this.#stamp = stamp;
    }
    return [...this.#byText.values()];
  }
}
