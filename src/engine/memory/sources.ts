// Asks git whether the sources that new notes name are really there.
import { type Source, sourceOf } from "../../core/learning/knowledge";
import { sourcesOf } from "../../core/learning/memory";
import type { Tip } from "../../core/tasks/task";
import { readTip, type Repository } from "../../git/repository";
import { treeAt } from "../../git/trees";
import { dateOf } from "../state/dates";
import type { ProjectContext } from "../state/project-context";

async function isOnTrunk({ git }: Repository, id: string, trunk: Tip): Promise<boolean> {
  const beyond = await git.run(["rev-list", "--count", `${id}^{commit}`, `^${trunk.commit}`]);
  return beyond === "0";
}

async function resolves(
  context: Pick<ProjectContext, "now" | "repository">,
  source: Source,
  trunk: Tip | undefined,
): Promise<boolean> {
  if (source.kind === "attribution") return source.date <= dateOf(context.now());
  if (source.kind === "none" || !trunk) return false;
  if (source.kind === "commit") return isOnTrunk(context.repository, source.id, trunk);
  const texts = await treeAt(context.repository.git, trunk).read([source.path]);
  const text = texts.get(source.path)?.trimEnd() ?? "";
  return text !== "" && source.line <= text.split("\n").length;
}

/** A line moves with the code, so the proof names the commit that it was found in. */
export async function resolveSources(context: ProjectContext): Promise<void> {
  const notes = context.store.notes.unresolved(context.project.id);
  const trunk = notes.length > 0 ? await readTip(context.repository, context.trunkRef) : undefined;
  for (const { id, text } of notes) {
    const sources = sourcesOf(text).map(sourceOf);
    // What git cannot answer is unconfirmed. An error here would stop the whole work branch.
    const found: boolean[] = [];
    for (const source of sources)
      found.push(await resolves(context, source, trunk).catch(() => false));
    const where = sources.some(({ kind }) => kind === "line")
      ? ` at ${trunk?.commit.slice(0, 7)}`
      : "";
    context.store.transaction(() => {
      context.store.notes.setProof(id, found.every(Boolean) ? `confirmed${where}` : "");
      context.store.duePages.markDue(context.project.id, "note", id);
    });
  }
}
