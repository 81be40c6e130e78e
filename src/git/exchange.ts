// The repository through which trees travel between the engine and its workers.
import { messageOf, Refusal } from "../core/refusal";
import type { Git, GitResult } from "./git";

const RUNS = "refs/millwright/runs";
/** Git prints its progress, so the timeout is on silence. */
const NETWORK = { timeoutMs: 120_000 };
const PUSH = ["push", "--progress", "--porcelain", "--force", "--no-follow-tags", "--no-signed"];

/** Git rejected the objects that it was sent. A retry would not help. */
export class RejectedObjects extends Error {}

/** The ref for the files that the engine sends out. */
export function sentFilesRef(run: string): string {
  return `${RUNS}/${run}/parcel`;
}

/** The ref for what one attempt sends back. No attempt can overwrite another's. */
export function attemptRef(run: string, attempt: number): string {
  return `${RUNS}/${run}/attempt-${attempt}`;
}

export function isOfRun(ref: string, run: string): boolean {
  return ref.startsWith(`${RUNS}/${run}/`);
}

function errorText({ code, stdout, stderr }: GitResult): string {
  const lines = `${stderr}\n${stdout}`.split(/[\r\n]+/);
  const grave = lines.filter((line) => /^(fatal|error|ssh|!)|denied/i.test(line));
  return grave.slice(0, 3).join(" ").replaceAll("\t", " ") || `git exited with code ${code}.`;
}

export class Exchange {
  constructor(
    private readonly git: Git,
    private readonly remote: string,
    /** The engine verifies objects. A worker does not, since a project's history may have bad ones. */
    private readonly verification: "strict" | "lenient" = "lenient",
  ) {}

  /** `anchor` keeps a project's history there between runs, so that a push sends only what is new. */
  async push(
    commit: string,
    ref: string,
    anchor?: { project: string; commit: string },
  ): Promise<void> {
    const anchored = anchor ? [`${anchor.commit}:refs/millwright/projects/${anchor.project}`] : [];
    const result = await this.#push([`${commit}:${ref}`, ...anchored]);
    // Pushes race for the anchor, and whichever wins will do.
    const arrived = (line: string): boolean => /^[ +*=]\t/.test(line) && line.includes(`:${ref}\t`);
    if (!result.stdout.split("\n").some(arrived)) throw new Error(errorText(result));
  }

  /** Takes objects only, and writes no ref. If strict, git checks each, and refuses such paths as `.git`. */
  async fetch(ref: string): Promise<void> {
    const only = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
    const result = await this.git.attempt(["fetch", "--progress", ...only, this.remote, ref], {
      ...NETWORK,
      env: { LC_ALL: "C" },
      config: this.verification === "strict" ? ["fetch.fsckObjects=true"] : [],
    });
    if (result.code === 0) return;
    const isFinal = /fsck error|couldn't find remote ref/.test(result.stderr);
    throw new (isFinal ? RejectedObjects : Error)(errorText(result));
  }

  /** The commit of each ref that any run has there. */
  async refs(): Promise<Map<string, string>> {
    const result = await this.git.attempt(["ls-remote", this.remote, `${RUNS}/*`], NETWORK);
    if (result.code !== 0) throw new Error(errorText(result));
    const rows = [...result.stdout.matchAll(/^(\w+)\t(\S+)$/gm)];
    return new Map(rows.map(([, commit = "", ref = ""]) => [ref, commit]));
  }

  /** Throws a refusal if the repository cannot be read. */
  async require(): Promise<void> {
    await this.refs().catch((error: unknown) => {
      throw new Refusal(
        `${this.remote} cannot be read. ${messageOf(error)}`,
        'Make it with "git init --bare", or correct "executor.remote" in the settings.',
      );
    });
  }

  async delete(refs: string[]): Promise<void> {
    if (refs.length === 0) return;
    const result = await this.#push(refs.map((ref) => `:${ref}`));
    if (result.code !== 0) throw new Error(errorText(result));
  }

  #push(refspecs: string[]): Promise<GitResult> {
    const args = [...PUSH, "--recurse-submodules=no", this.remote, ...refspecs];
    return this.git.attempt(args, NETWORK);
  }
}
