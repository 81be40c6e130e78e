// Files that the operator has sent to a project. Its agents may read them, and git never sees them.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { Refusal } from "../../core/refusal";
import { folderOf } from "../../store/projects";
import type { Line } from "./context";
import type { Site } from "./project-context";

/** Outside the store's folder and every worktree, so the sandbox lets it be read and not written. */
function inboxOf({ home, store }: Line, projectId: number): string {
  return join(home.root, "inbox", folderOf(store.projects.get(projectId)).tag);
}

/** While the bot is set up, the first file may come when a session has already begun. */
export function readableInbox(site: Site): string | undefined {
  const folder = inboxOf(site, site.project.id);
  return site.settings.telegram || existsSync(folder) ? folder : undefined;
}

/** Such a text is of no use on a worker, which lacks the file. */
export function namesAttachment(line: Line, projectId: number, text: string): boolean {
  return text.includes(inboxOf(line, projectId) + sep);
}

/** No agent can read a file until its project is known. */
function unsorted({ home }: Line): string {
  return join(home.state, "unsorted");
}

/** `name` must be a safe one. */
export async function keepUnsorted(line: Line, name: string, content: Uint8Array): Promise<void> {
  await mkdir(unsorted(line), { recursive: true });
  await writeFile(join(unsorted(line), name), content, { mode: 0o600, flush: true });
}

/** Returns their paths. A file that is there already stays, so this can be done again after a crash. */
export function moveToInbox(line: Line, projectId: number, names: readonly string[]): string[] {
  return names.map((name) => {
    const [from, to] = [join(unsorted(line), name), join(inboxOf(line, projectId), name)];
    mkdirSync(inboxOf(line, projectId), { recursive: true, mode: 0o700 });
    if (existsSync(from)) renameSync(from, to);
    if (existsSync(to)) return to;
    throw new Refusal(`${name} is not in this project's inbox.`, "Send the file again.");
  });
}

function filesIn(folder: string): { name: string; atMs: number }[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.map((name) => ({ name, atMs: statSync(join(folder, name)).mtimeMs }));
}

/** Newest first. */
export function filesInInbox(line: Line, projectId: number): string[] {
  const files = filesIn(inboxOf(line, projectId));
  return files.toSorted((a, b) => b.atMs - a.atMs).map(({ name }) => name);
}

/** The operator never said where these should go. */
export function dropUnsorted(line: Line, beforeMs: number): void {
  const old = filesIn(unsorted(line)).filter(({ atMs }) => atMs < beforeMs);
  for (const { name } of old) rmSync(join(unsorted(line), name), { force: true });
}

/** A message or a description, with the files that go with it. */
export function withAttachments(text: string, paths: readonly string[]): string {
  const lines = paths.map((path) => `The operator attached a file, which you can read: ${path}`);
  return [text, ...lines].join("\n").trim();
}
