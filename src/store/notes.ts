// A project's memory. Every version of a file is kept, so that a veto can bring one back.
import * as z from "zod";
import { type Database, flag } from "./database";

const versionRow = z.object({
  id: z.number(),
  projectId: z.number(),
  /** Under memory/ on the work branch. */
  path: z.string(),
  /** Null where the file was deleted. */
  text: z.string().nullable(),
  /** How its source resolved, in words. Empty if it did not, and null until that is known. */
  proof: z.string().nullable(),
  /** Null for the operator's own writing. */
  byTask: z.number().nullable(),
  isLatest: flag,
  atMs: z.number(),
});
const noteRow = versionRow.extend({ text: z.string() });

export type NoteVersion = z.infer<typeof versionRow>;
export type StoredNote = z.infer<typeof noteRow>;

const STANDING = "SELECT * FROM notes WHERE projectId = ? AND isLatest AND text IS NOT NULL";

export class Notes {
  constructor(private readonly database: Database) {}

  add(version: Omit<NoteVersion, "id" | "isLatest">): number {
    const sql = "UPDATE notes SET isLatest = 0 WHERE projectId = ? AND path = ?";
    this.database.write(sql, version.projectId, version.path);
    return this.database.insert("notes", { ...version, isLatest: true });
  }

  version(id: number): NoteVersion {
    return this.database.one(versionRow, "SELECT * FROM notes WHERE id = ?", id);
  }

  /** The files that there are now, the latest written first. */
  all(projectId: number): StoredNote[] {
    return this.database.all(noteRow, `${STANDING} ORDER BY id DESC`, projectId);
  }

  hasAny(projectId: number): boolean {
    return this.database.value(flag, `SELECT EXISTS (${STANDING})`, projectId);
  }

  at(projectId: number, path: string): StoredNote | undefined {
    return this.database.first(noteRow, `${STANDING} AND path = ?`, projectId, path);
  }

  unresolved(projectId: number): StoredNote[] {
    return this.database.all(noteRow, `${STANDING} AND proof IS NULL`, projectId);
  }

  setProof(id: number, proof: string): void {
    this.database.update("notes", id, { proof });
  }

  /** Oldest first. */
  writtenBy(projectId: number, taskId: number): NoteVersion[] {
    const sql = "SELECT * FROM notes WHERE projectId = ? AND byTask = ? ORDER BY id";
    return this.database.all(versionRow, sql, projectId, taskId);
  }

  before({ projectId, path, id }: NoteVersion): NoteVersion | undefined {
    const sql = "SELECT * FROM notes WHERE projectId = ? AND path = ? AND id < ? ORDER BY id DESC";
    return this.database.first(versionRow, sql, projectId, path, id);
  }

  /** It never goes down, so it can number what is new. */
  latestId(): number {
    return this.database.value(z.number(), "SELECT coalesce(max(id), 0) FROM notes");
  }
}
