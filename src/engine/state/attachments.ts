// Files that the operator has sent to a project. Its agents may read them, and git never sees them.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { Refusal } from "../../core/refusal";
import { folderOf } from "../../store/projects";
import type { HomeContext } from "./context";
import type { ProjectContext } from "./project-context";

/** Outside the store's folder and every worktree, so the sandbox lets it be read and not written. */
function inboxOf({ home, store }: Pick<HomeContext, "home" | "store">, projectId: number): string {
  return join(home.root, "inbox", folderOf(store.projects.get(projectId)).tag);
}

/** While the bot is set up, the first file may come when a session has already begun. */
export function readableInbox(context: ProjectContext): string[] {
  const folder = inboxOf(context, context.project.id);
  return context.settings.telegram || existsSync(folder) ? [folder] : [];
}

/** Whether the text names an attached file, which a worker would not have. */
export function namesAttachment(
  context: Pick<HomeContext, "home" | "store">,
  projectId: number,
  text: string,
): boolean {
  return text.includes(inboxOf(context, projectId) + sep);
}

/** Holds files whose project is not yet known. No agent can read it. */
function unsorted({ home }: Pick<HomeContext, "home">): string {
  return join(home.state, "unsorted");
}

/** `name` must be a safe one. */
export async function keepUnsorted(
  context: Pick<HomeContext, "home">,
  name: string,
  content: Uint8Array,
): Promise<void> {
  await mkdir(unsorted(context), { recursive: true });
  await writeFile(join(unsorted(context), name), content, { mode: 0o600, flush: true });
}

/** Returns their paths. A file that is there already stays, so this can be done again after a crash. */
export function moveToInbox(
  context: Pick<HomeContext, "home" | "store">,
  projectId: number,
  names: readonly string[],
): string[] {
  return names.map((name) => {
    const [from, to] = [join(unsorted(context), name), join(inboxOf(context, projectId), name)];
    mkdirSync(inboxOf(context, projectId), { recursive: true, mode: 0o700 });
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
export function filesInInbox(
  context: Pick<HomeContext, "home" | "store">,
  projectId: number,
): string[] {
  const files = filesIn(inboxOf(context, projectId));
  return files.toSorted((a, b) => b.atMs - a.atMs).map(({ name }) => name);
}

/** Deletes old files that were never assigned to a project. */
export function dropUnsorted(context: Pick<HomeContext, "home">, beforeMs: number): void {
  const old = filesIn(unsorted(context)).filter(({ atMs }) => atMs < beforeMs);
  for (const { name } of old) rmSync(join(unsorted(context), name), { force: true });
}

/** A message or a description, with the files that go with it. */
export function withAttachments(text: string, paths: readonly string[]): string {
  const lines = paths.map((path) => `An attached file, which you can read: ${path}`);
  return [text, ...lines].join("\n").trim();
}
