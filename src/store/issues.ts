import * as z from "zod";
import type { Database } from "./database";

const linkRow = z.object({
  id: z.number(),
  projectId: z.number(),
  taskId: z.number().nullable(),
  ideaId: z.number().nullable(),
  /** These three are null while the issue is yet to be filed. */
  repository: z.string().nullable(),
  number: z.number().nullable(),
  url: z.string().nullable(),
  /** Null for an imported issue. A filed one carries it, and is found by it after a lost reply. */
  marker: z.string().nullable(),
  triedAtMs: z.number().nullable(),
});

/** Ties an issue on a forge to a task or an idea. */
export type IssueLink = z.infer<typeof linkRow>;

export class Issues {
  constructor(private readonly database: Database) {}

  add(link: Pick<IssueLink, "projectId"> & Partial<Omit<IssueLink, "id">>): void {
    this.database.insert("issues", link);
  }

  update(id: number, changes: Partial<IssueLink>): void {
    this.database.update("issues", id, changes);
  }

  numbered(projectId: number, repository: string, number: number): IssueLink | undefined {
    const condition = "projectId = ? AND repository = ? AND number = ?";
    return this.#where(condition, projectId, repository, number)[0];
  }

  /** Its own, or that of the idea which it builds. */
  ofTask(taskId: number): IssueLink | undefined {
    const viaIdea = "ideaId IN (SELECT id FROM backlog WHERE queuedAs = ?)";
    return this.#where("taskId = ?", taskId)[0] ?? this.#where(viaIdea, taskId)[0];
  }

  ofIdea(ideaId: number): IssueLink | undefined {
    return this.#where("ideaId = ?", ideaId)[0];
  }

  ofProject(projectId: number): IssueLink[] {
    return this.#where("projectId = ? ORDER BY id", projectId);
  }

  toFile(projectId: number): IssueLink[] {
    return this.#where("projectId = ? AND number IS NULL ORDER BY id", projectId);
  }

  #where(condition: string, ...values: unknown[]): IssueLink[] {
    return this.database.all(linkRow, `SELECT * FROM issues WHERE ${condition}`, ...values);
  }
}
