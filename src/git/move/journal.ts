// What a move of trunk keeps in the git folder until it has been finished or undone.
import { mkdirSync, readFileSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as z from "zod";
import { unlessBroken } from "../../core/refusal";
import { writeAtomically } from "../../system/atomic-write";
import { digest } from "../../system/fingerprint";
import { remove } from "../../system/remove";
import { entryChangeSchema } from "../entry-changes";
import type { GitResult } from "../git";
import type { Repository } from "../repository";
import { dropLocksOfOwnRef } from "./locks";

const planSchema = z.object({
  branch: z.string(),
  from: z.string(),
  to: z.string(),
  checkout: z.object({ path: z.string(), gitDir: z.string() }).optional(),
  /** `hash` distinguishes the file that the move writes from the operator's. Null if it writes none. */
  files: z.array(entryChangeSchema.extend({ hash: z.string().nullable() })),
  /** The hash of the index that the new one was made from. */
  indexHash: z.string().nullable(),
});
export type Plan = z.infer<typeof planSchema>;
export type CheckoutPaths = NonNullable<Plan["checkout"]>;

export class Journal {
  readonly folder: string;
  /** The files as they will be, under their own names. */
  readonly newFiles: string;
  /** The new index stays here until it is moved into the checkout. */
  readonly newIndex: string;
  readonly spareIndex: string;
  /** What the index's lock holds while this move has it. */
  readonly lockText: string;
  readonly #ref: string;
  readonly #planFile: string;
  readonly #swappedFile: string;

  /** Two homes may serve one repository, and neither may undo the other's move. */
  constructor(
    readonly repository: Repository,
    homeRoot: string,
  ) {
    const landing = `landing-${digest(homeRoot).slice(0, 8)}`;
    const name = `millwright-${landing}`;
    this.#ref = `refs/millwright/${landing}`;
    this.folder = join(repository.gitDir, name);
    this.newFiles = join(this.folder, "new");
    this.newIndex = join(this.folder, "new-index");
    this.spareIndex = join(this.folder, "spare-index");
    this.lockText = `${name}\n`;
    this.#swappedFile = join(this.folder, "swapped");
    this.#planFile = join(this.folder, "plan.json");
  }

  /** Where the plan's file with this number is put aside. */
  oldFile(at: number): string {
    return join(this.folder, `old-${at}`);
  }

  /** A ref holds the commit meanwhile. Were it pruned, the move could be neither finished nor undone. */
  async open(commit: string): Promise<void> {
    mkdirSync(this.newFiles, { recursive: true });
    await this.#updateRef([this.#ref, commit]);
  }

  /** Nothing outside the journal changes before this. The repository may be moved afterwards. */
  write(plan: Plan): void {
    writeAtomically(this.#planFile, JSON.stringify(this.#withPaths(plan, relative)));
  }

  read(): (Plan & { writtenAtMs: number }) | undefined {
    if (!existsSync(this.#planFile)) return undefined;
    const text = readFileSync(this.#planFile, "utf8");
    // A power cut can leave it unwritten.
    const stored = unlessBroken(() => planSchema.parse(JSON.parse(text)));
    if (!stored) return undefined;
    const plan = this.#withPaths(stored, resolve);
    return { ...plan, writtenAtMs: statSync(this.#planFile).mtimeMs };
  }

  /** Whether every file is in its place, so that only the ref is left to move. */
  get isSwapped(): boolean {
    return existsSync(this.#swappedFile);
  }

  set isSwapped(isSo: boolean) {
    if (isSo) writeFileSync(this.#swappedFile, "");
    else rmSync(this.#swappedFile, { force: true });
  }

  /** The plan is deleted first, so that a partial journal is never acted on. */
  async close(): Promise<void> {
    rmSync(this.#planFile, { force: true });
    await this.#updateRef(["-d", this.#ref]);
    await remove(this.folder);
  }

  /** A landing goes on without the ref, and the next one deletes a ref that this one could not. */
  async #updateRef(args: string[]): Promise<void> {
    const update = (): Promise<GitResult> =>
      this.repository.git.attempt(["update-ref", ...args], { sheltered: true });
    if ((await update()).code === 0) return;
    if (await dropLocksOfOwnRef(this.repository, this.#ref)) await update();
  }

  #withPaths(plan: Plan, convert: (base: string, path: string) => string): Plan {
    if (!plan.checkout) return plan;
    const converted = (path: string): string => convert(this.repository.gitDir, path);
    const { path, gitDir } = plan.checkout;
    return { ...plan, checkout: { path: converted(path), gitDir: converted(gitDir) } };
  }
}
