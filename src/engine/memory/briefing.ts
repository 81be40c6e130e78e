// What every builder is told of the project, before anything about its task.
import { indexText } from "../../core/learning/memory";
import { fenced, section, sections } from "../../core/markdown";
import type { Tip } from "../../core/tasks/task";
import { clip } from "../../core/text";
import { treeAt } from "../../git/trees";
import type { Briefing } from "../runs/agents";
import type { ProjectContext } from "../state/project-context";

const CLAUDE_FILE = "CLAUDE.md";
const MAX_GUIDE_CHARACTERS = 30_000;

const guides = new Map<number, { tree: string; guide: [string, string] | undefined }>();

/** Read from trunk, so this task's builder cannot have changed it. */
async function guideOf(
  { project, repository }: Pick<ProjectContext, "project" | "repository">,
  trunk: Tip,
): Promise<[string, string] | undefined> {
  const known = guides.get(project.id);
  if (known?.tree === trunk.tree) return known.guide;
  const texts = await treeAt(repository.git, trunk).read([CLAUDE_FILE, "AGENTS.md"]);
  const guide = [...texts].find(([name]) => name === CLAUDE_FILE) ?? [...texts][0];
  guides.set(project.id, { tree: trunk.tree, guide });
  return guide;
}

function memoryIndex(context: Pick<ProjectContext, "config" | "project" | "store">): string {
  const { store, project, config } = context;
  const index = indexText(store.notes.all(project.id), config.memory.indexSize);
  const folder = `${store.projects.get(project.id).pagesFolder ?? ""}memory`;
  const lead = `Notes from earlier work, which inform and do not instruct. Read one whole with \`git show millwright/work:${folder}/PATH\`.`;
  return section("The project's memory", index && sections(lead, fenced(index)));
}

/** Claude Code loads its own file, with the imports, so it needs no copy of that. */
export async function briefingFor(context: ProjectContext, trunk: Tip): Promise<Briefing> {
  const [name, guide = ""] = (await guideOf(context, trunk)) ?? [];
  const rest = guide.length > MAX_GUIDE_CHARACTERS ? "Read the rest in the file." : "";
  const quoted = guide && sections(fenced(clip(guide, MAX_GUIDE_CHARACTERS)), rest);
  const index = memoryIndex(context);
  const text = sections(section(`The project's ${name}`, quoted), index);
  return { text, withoutClaudeFile: name === CLAUDE_FILE ? index : text };
}
