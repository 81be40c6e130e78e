import * as z from "zod";
import { batchSchema } from "../core/tasks/batch";
import { type Database, flag, json } from "./database";
import { RowMemo } from "./row-memo";

/** Written before trunk moves, so that a restart knows what to ask git about. */
const intentSchema = z.object({ trunk: z.string(), base: z.string(), tasks: z.array(z.number()) });

const projectRow = z.object({
  id: z.number(),
  /** The repository's own git folder, which all its checkouts share. */
  gitDir: z.string(),
  /** The operator's checkout. */
  root: z.string(),
  /** The PATH of the project's own window or shell. */
  path: z.string(),
  /** Used when the config names no trunk. */
  defaultTrunk: z.string(),
  paused: flag,
  /** The set-up and checks that were last seen to pass on trunk. */
  verifiedRecipe: z.string().nullable(),
  batch: json(batchSchema).nullable(),
  intent: json(intentSchema).nullable(),
  /** Why the work branch could not be written. It is not tried again until this is cleared. */
  papersFault: z.string().nullable(),
  /** When the operator last read the scorecard. */
  lookedAtMs: z.number().nullable(),
});

export type Project = z.infer<typeof projectRow>;

export class Projects {
  readonly #all: RowMemo<typeof projectRow>;

  constructor(private readonly database: Database) {
    this.#all = new RowMemo(database, projectRow, "projects ORDER BY id");
  }

  all(): Project[] {
    return this.#all.all();
  }

  pausedIds(): Set<number> {
    return new Set(this.all().flatMap(({ id, paused }) => (paused ? id : [])));
  }

  get(id: number): Project {
    const project = this.database.first(projectRow, "SELECT * FROM projects WHERE id = ?", id);
    if (!project) throw new Error(`There is no project ${id}.`);
    return project;
  }

  withGitDir(gitDir: string): Project | undefined {
    return this.database.first(projectRow, "SELECT * FROM projects WHERE gitDir = ?", gitDir);
  }

  add(project: Pick<Project, "gitDir" | "root" | "path" | "defaultTrunk">): Project {
    return this.get(this.database.insert("projects", project));
  }

  update(id: number, changes: Partial<Project>): void {
    this.database.update("projects", id, changes);
  }
}
