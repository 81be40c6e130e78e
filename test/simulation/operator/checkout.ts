// The operator at work in their own checkout, and what they expect to find there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { filesIn, type GitReader, type Tree, treeKey } from "../git-reader";
import type { ShellRepo } from "../host/shell-repo";
import type { Journal } from "../journal";
import { uphold } from "../promises";
import { BUG, fileOfTask, linesOf, NOTES_FILE, SHARED_FILE, textOf } from "../toy-project";

const TRACKED = [NOTES_FILE, SHARED_FILE];
const BROKEN_FILE = "broken.txt";

export class OperatorCheckout {
  #uncommitted: Tree = {};
  #branch = "main";
  /** Where the operator left each branch of their own. */
  readonly #sideBranches = new Map<string, string>();

  constructor(
    private readonly repo: ShellRepo,
    private readonly git: GitReader,
    private readonly journal: Journal,
    /** The engine files tasks unasked, for whichever trunk the checkout's config names. */
    private readonly keepsTrunksName: boolean,
  ) {}

  commit(pick: number) {
    const name = TRACKED[pick % TRACKED.length]!;
    this.#commit("commits", { [name]: this.#withNewLine(name) });
  }

  commitFiles(deed: string, files: Tree) {
    this.repo.write(files);
    this.repo.git("add", ...Object.keys(files));
    this.#commit(deed, files);
  }

  breakTrunk() {
    if (this.#branch !== "main" || this.#has(BROKEN_FILE)) return;
    this.commitFiles("breaks trunk", { [BROKEN_FILE]: textOf([BUG]) });
  }

  /** The commit may be one that has just landed. */
  amend() {
    this.repo.write({ [NOTES_FILE]: this.#withNewLine(NOTES_FILE) });
    this.repo.git("commit", "--amend", "--no-edit", "--only", NOTES_FILE);
    delete this.#uncommitted[NOTES_FILE];
    this.#did("amends");
  }

  /** Changes a tracked file, or leaves an untracked one where a task will put its own. */
  edit(pick: number) {
    const name = TRACKED[pick % 3] ?? fileOfTask(1 + (pick % 4));
    if (!TRACKED.includes(name) && this.#has(name)) return;
    this.#uncommitted[name] = this.#withNewLine(name);
    this.repo.write({ [name]: this.#uncommitted[name] });
    if (TRACKED.includes(name) && pick % 2 === 0) this.repo.git("add", name);
    this.#did("edits", name);
  }

  /** Commits what is tracked, deletes what is not, and mends what they broke. */
  tidy() {
    const names = Object.keys(this.#uncommitted);
    for (const name of names.filter((each) => !TRACKED.includes(each))) {
      this.repo.write({ [name]: null });
      delete this.#uncommitted[name];
    }
    const mended = this.#has(BROKEN_FILE) ? { [BROKEN_FILE]: null } : undefined;
    const files = { ...this.#uncommitted, ...mended };
    if (Object.keys(files).length > 0) this.#commit("tidies", files);
  }

  switchBranch() {
    if (this.#branch !== "main") return this.returnToTrunk();
    this.#branch = `side-${this.#sideBranches.size}`;
    this.repo.git("switch", "--create", this.#branch);
    // Under this config anything would land, unasked.
    const config = parse(this.repo.read(".millwright/config.yaml"));
    const trunk = this.keepsTrunksName ? "main" : this.#branch;
    this.repo.configure({ ...config, trunk, checks: { lint: "lint" }, land: {} });
    this.repo.git(
      "commit",
      "--message",
      "The operator relaxes the checks",
      "--only",
      ".millwright",
    );
    this.#did("leaves trunk");
  }

  /** Only one of their own, which must then stay dropped. */
  dropCommit() {
    const { parent, taskIds } = this.git.at("HEAD")!;
    const isClean = Object.keys(this.#uncommitted).length === 0;
    if (this.#branch !== "main" || !isClean || parent === undefined || taskIds.length > 0) return;
    this.repo.git("reset", "--hard", "HEAD^");
    this.#did("drops a commit");
  }

  collectGarbage() {
    this.repo.git("reflog", "expire", "--expire=now", "--all");
    this.repo.git("prune", "--expire=now");
    this.#did("collects garbage");
  }

  /** Another home numbers its tasks from 1 too. */
  useOtherHome(pick: number) {
    this.repo.git("update-ref", `refs/millwright/tasks/${1 + (pick % 4)}`, "main");
    this.#did("uses another home");
  }

  /** Makes a branch of one commit, as a colleague might have long ago. No checkout is touched. */
  writeBranch(branch: string, line: string) {
    const [first] = this.git.history(this.git.tipOf("main"));
    const data = (text: string) => `data ${text.length}\n${text}\n`;
    const commands = [
      `commit refs/heads/${branch}\n`,
      "committer Writer <writer@example.invalid> 1893456000 +0000\n",
      data(`Write ${branch}`),
      `from ${first!.id}\nM 100644 inline ${branch}.txt\n`,
      data(textOf([line])),
    ];
    this.repo.gitWithInput(commands.join(""), "fast-import", "--quiet");
    const { id } = this.git.tipOf(branch);
    this.#sideBranches.set(branch, id);
  }

  returnToTrunk() {
    if (this.#branch === "main") return;
    // Git would refuse to carry some of it across.
    this.tidy();
    this.repo.git("switch", "main");
    this.#branch = "main";
    this.#did("returns to trunk");
  }

  inspect() {
    const head = this.repo.read(".git/HEAD").trim();
    uphold("checkoutWhole", head === `ref: refs/heads/${this.#branch}`, `HEAD became ${head}.`);
    for (const [branch, id] of this.#sideBranches) {
      const isThere = this.git.at(`refs/heads/${branch}`)?.id === id;
      uphold("checkoutWhole", isThere, `The operator's branch ${branch} was moved.`);
    }
    const expected = treeKey({ ...this.git.at("HEAD")!.files, ...this.#uncommitted });
    const found = treeKey(filesIn(this.repo.path));
    uphold("checkoutWhole", found === expected, `It holds ${found}, not ${expected}.`);
  }

  /** Only git can tell whether the index is stale. */
  inspectIndex() {
    const status = this.repo.git("status", "--porcelain");
    uphold("checkoutWhole", status === "", `git status says: ${status}`);
  }

  #has(name: string) {
    return existsSync(join(this.repo.path, name));
  }

  #withNewLine(name: string) {
    const lines = linesOf(this.#has(name) ? this.repo.read(name) : "");
    return textOf([...lines, `from the operator, ${this.journal.story.length}`]);
  }

  #commit(deed: string, files: Record<string, string | null>) {
    this.repo.write(files);
    const names = Object.keys(files);
    this.repo.git("commit", "--message", `The operator ${deed}`, "--only", ...names);
    for (const name of names) delete this.#uncommitted[name];
    this.#did(deed, names.join(" "));
  }

  #did(deed: string, detail = "") {
    if (this.#branch !== "main") this.#sideBranches.set(this.#branch, this.git.at("HEAD")!.id);
    this.journal.count(`operator ${deed}`, detail);
  }
}
