import * as z from "zod";
import { messageOf } from "../core/refusal";
import { clip, oneLine } from "../core/text";
import type { Database } from "./database";

/** The unreadable rows of each connection, by query. */
const faults = new WeakMap<Database, Map<string, string[]>>();

export function unreadableRows(database: Database): string[] {
  return [...(faults.get(database)?.values() ?? [])].flat();
}

/**
 * A query that every tick makes. It runs only if the store has changed, and only changed rows are
 * parsed again, which is most of a long queue's cost. A row that cannot be read is left out, so that
 * it holds up nothing but its own task or project.
 */
export class RowMemo<Row extends z.ZodObject> {
  readonly #sql: string;
  #stamp = "";
  #byText = new Map<string, z.output<Row>>();

  /** `source` is what follows FROM. One text a row is many times quicker to fetch than its columns. */
  constructor(
    private readonly database: Database,
    private readonly row: Row,
    private readonly source: string,
  ) {
    const columns = Object.keys(row.shape).map((name) => `'${name}', "${name}"`);
    this.#sql = `SELECT json_object(${columns.join()}) FROM ${source}`;
  }

  all(): z.output<Row>[] {
    const { stamp } = this.database;
    if (stamp !== this.#stamp) {
      const texts = this.database.column(z.string(), this.#sql);
      const earlier = this.#byText;
      const unreadable: string[] = [];
      this.#byText = new Map();
      for (const text of texts) {
        try {
          this.#byText.set(text, earlier.get(text) ?? this.row.parse(JSON.parse(text)));
        } catch (error) {
          unreadable.push(this.#faultIn(text, error));
        }
      }
      const known = faults.get(this.database) ?? new Map<string, string[]>();
      faults.set(this.database, known.set(this.source, unreadable));
      this.#stamp = stamp;
    }
    return [...this.#byText.values()];
  }

  #faultIn(text: string, error: unknown): string {
    const { id } = z.object({ id: z.unknown() }).parse(JSON.parse(text));
    const [table] = this.source.split(" ");
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    return `Row ${String(id)} of the store's ${table} cannot be read, and is left out: ${clip(oneLine(why), 200)}`;
  }
}
