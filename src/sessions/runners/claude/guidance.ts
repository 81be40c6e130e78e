// Hands Claude Code the skills and the instructions for single folders that the engine has read.
import { mkdirSync, writeFileSync } from "node:fs";
import { isAbsolute, join, resolve, sep } from "node:path";
import { type Guide, guidesFor, guidesText, type Skill } from "../../../core/guidance/guidance";
import { sections } from "../../../core/markdown";
import { real } from "../../../system/paths";
import type { ToolCall } from "./events";

const PLUGIN = "project";

/** Claude Code puts a longer answer of a hook in a file, which the agent cannot read. */
const MAX_HOOK_CHARACTERS = 8000;

export const SKILL_RULE = `Skill(${PLUGIN}:*)`;

/** Those outside the worktree, which the agent must be allowed to read. */
export function skillFolders(skills: Skill[] = []): string[] {
  const own = skills.flatMap(({ folder }) => (isAbsolute(folder) ? [folder, real(folder)] : []));
  return [...new Set(own)];
}

/** Writes a plugin with these skills and nothing else, and gives its folder. */
export function writeSkills(sessionFolder: string, cwd: string, skills: Skill[]): string {
  const plugin = join(sessionFolder, "plugin");
  const write = (folder: string, name: string, text: string): void => {
    mkdirSync(join(plugin, folder), { recursive: true });
    writeFileSync(join(plugin, folder, name), text);
  };
  write(".claude-plugin", "plugin.json", JSON.stringify({ name: PLUGIN }));
  for (const { name, description, text, folder } of skills) {
    const files = real(resolve(cwd, folder));
    // Three dashes would end the front matter, even inside a value.
    const head = `---\ndescription: ${JSON.stringify(description.replaceAll(/-{3,}/g, "-"))}\n---`;
    const where = `This skill's other files are in ${files}, and not in the base directory above.`;
    const body = text.replaceAll("${CLAUDE_SKILL_DIR}", () => files);
    write(join("skills", name), "SKILL.md", sections(head, where, body));
  }
  return plugin;
}

/** Gives each guide once, when a tool first touches a file that it is about. */
export class WaitingGuides {
  #unsent = "";

  constructor(
    private guides: Guide[],
    private readonly cwd: string,
  ) {}

  after(calls: ToolCall[]): string {
    const touched = calls.flatMap(({ tool_input: input }) =>
      Object.entries(input ?? {}).flatMap(([key, value]) =>
        /^(file_path|path|command)$/.test(key) ? String(value).replaceAll(this.cwd + sep, "") : [],
      ),
    );
    const due = guidesFor(this.guides, touched.join("\n").replaceAll(sep, "/"));
    this.guides = this.guides.filter((guide) => !due.includes(guide));
    // The nearest folder's goes first.
    const all = sections(this.#unsent, guidesText(due.toReversed(), Infinity));
    this.#unsent = all.slice(MAX_HOOK_CHARACTERS);
    const more = this.#unsent && "(The rest follows after your next tool call.)";
    return sections(all.slice(0, MAX_HOOK_CHARACTERS), more);
  }
}
