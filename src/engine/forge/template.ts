// Finds the repository's template for pull requests.
import { TEMPLATE_FOLDERS, TEMPLATE_NAME, tidyTemplate } from "../../core/pull-requests/template";
import type { Tip } from "../../core/tasks/task";
import { treeAt } from "../../git/trees";
import type { ProjectContext } from "../state/project-context";

const MAX_REMEMBERED = 20;

/** By tree, since every poll of a pull request needs it. */
const templates = new Map<string, string>();

async function read(
  { repository }: Pick<ProjectContext, "repository">,
  trunk: Tip,
): Promise<string> {
  const tree = treeAt(repository.git, trunk);
  for (const folder of TEMPLATE_FOLDERS) {
    const names = (await tree.list(folder)).filter((name) => TEMPLATE_NAME.test(name));
    for (const path of names.map((name) => (folder === "" ? name : `${folder}/${name}`))) {
      const inside = path.endsWith("/") ? await tree.list(path.slice(0, -1)) : [""];
      // Among several, only a person could choose.
      const usual = inside.find((name) => /^(default|pull_request_template)\./i.test(name));
      const name = inside.length === 1 ? inside[0] : usual;
      const [text] = name === undefined ? [] : (await tree.read([path + name])).values();
      if (text !== undefined) return tidyTemplate(text);
    }
  }
  return "";
}

/** Empty if there is none. It is read from trunk, so a change cannot write its own. */
export async function templateAt(
  context: Pick<ProjectContext, "repository">,
  trunk: Tip,
): Promise<string> {
  const template = templates.get(trunk.tree) ?? (await read(context, trunk));
  if (templates.size >= MAX_REMEMBERED) templates.clear();
  templates.set(trunk.tree, template);
  return template;
}
