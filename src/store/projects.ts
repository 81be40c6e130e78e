import { basename } from "node:path";
import * as z from "zod";
import { ownRouteSchema } from "../core/capacity/own-routes";
import { batchSchema } from "../core/tasks/batch";
import { randomId } from "../system/random-id";
import { type Database, flag, json } from "./database";
import { RowMemo } from "./row-memo";

/** Written before trunk moves, so that a restart knows what to ask git about. */
const intentSchema = z.object({ trunk: z.string(), base: z.string(), tasks: z.array(z.number()) });

const projectRow = z.object({
  id: z.number(),
  /** Random. A file of this name marks its repository. */
  uid: z.string(),
  /** See `folderOf`. */
  folder: z.string().nullable(),
  /** What a new clone is known by. Null until its repository has been marked. */
  origins: json(
    z.object({ firstCommit: z.string().nullable(), remote: z.string().nullable() }),
  ).nullable(),
  /** A digest of the state when the store was last compared with its repository. */
  reconciledStamp: z.string().nullable(),
  /** Where its pages go on the work branch. Null until the branch has been looked at. */
  pagesFolder: z.string().nullable(),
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
  verifiedSetup: z.string().nullable(),
  batch: json(batchSchema).nullable(),
  intent: json(intentSchema).nullable(),
  /** Why the work branch could not be written. It is not tried again until this is cleared. */
  workBranchFault: z.string().nullable(),
  /** When the operator last read the scorecard. */
  lookedAtMs: z.number().nullable(),
  routes: json(z.array(ownRouteSchema)).nullable(),
});

export type Project = z.infer<typeof projectRow>;

type Location = Pick<Project, "gitDir" | "root" | "path" | "defaultTrunk">;

/** Without spaces or accents, which some projects' tools cannot bear. */
const plainName = (root: string): string => basename(root).replaceAll(/[^\w.-]+/g, "-");

/**
 * The name of its folders in the home, which stays when the repository moves. A project from before
 * format 3 goes on with the name that it had then.
 */
export function folderOf({ id, root, folder }: Project): Record<"whole" | "name" | "tag", string> {
  const whole = folder ?? `${plainName(root)}-${id}`;
  const at = whole.lastIndexOf("-");
  return { whole, name: whole.slice(0, at), tag: whole.slice(at + 1) };
}

/** A repository that has no project yet, as a command that only reads sees it. */
export function unregistered(location: Location): Project {
  return {
    ...location,
    id: 0,
    uid: "",
    folder: null,
    origins: null,
    pagesFolder: null,
    reconciledStamp: null,
    verifiedSetup: null,
    paused: false,
    batch: null,
    intent: null,
    workBranchFault: null,
    lookedAtMs: null,
    routes: null,
  };
}

export class Projects {
  readonly #all: RowMemo<typeof projectRow>;

  constructor(
    private readonly database: Database,
    private readonly assumed?: Project,
  ) {
    this.#all = new RowMemo(database, projectRow, "projects ORDER BY id");
  }

  /** Answers with `project` for its id, and writes nothing to make it so. */
  assuming(project: Project): Projects {
    return new Projects(this.database, project);
  }

  /** Random, and new with each new store. */
  homeUid(): string {
    return this.database.value(z.string(), "SELECT uid FROM home");
  }

  all(): Project[] {
    return this.#all.all();
  }

  pausedIds(): Set<number> {
    return new Set(this.all().flatMap(({ id, paused }) => (paused ? id : [])));
  }

  get(id: number): Project {
    if (id === this.assumed?.id) return this.assumed;
    const project = this.database.first(projectRow, "SELECT * FROM projects WHERE id = ?", id);
    if (!project) throw new Error(`There is no project ${id}.`);
    return project;
  }

  withGitDir(gitDir: string): Project | undefined {
    return this.database.first(projectRow, "SELECT * FROM projects WHERE gitDir = ?", gitDir);
  }

  add(location: Location & Partial<Pick<Project, "id" | "folder">>): Project {
    const uid = randomId();
    const folder = `${plainName(location.root)}-${uid.slice(0, 8)}`;
    return this.get(this.database.insert("projects", { folder, ...location, uid }));
  }

  update(id: number, changes: Partial<Project>): void {
    this.database.update("projects", id, changes);
  }
}
