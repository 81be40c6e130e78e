// The operator's design rules and kept flows, less the flows of work that has been taken back.
import { readBrowserFiles } from "../../config/browser-files";
import { type BrowserFiles, type Flow, stepWords } from "../../core/browser/plan";
import type { Site } from "../site";
import { readOnBranch } from "../target";

/** A flow that the operator has since rewritten is theirs, and runs. */
const identity = ({ name, steps }: Flow): string => [name, ...steps.map(stepWords)].join("\n");

/** Such a flow would fail its task's revert, and then every later change. */
export function browserFilesOf(site: Site): BrowserFiles {
  const { store, project, config, home, repository, trunk } = site;
  const { designRules, keptFlows } = readOnBranch(home, repository, trunk, (root) =>
    readBrowserFiles(root, config.browser),
  );
  const undone = store.suggestions
    .keptFlows(project.id)
    .flatMap(({ taskId, text: name, flow }) =>
      flow && store.tasks.undoing(taskId) ? identity({ ...flow, name }) : [],
    );
  return { designRules, keptFlows: keptFlows.filter((flow) => !undone.includes(identity(flow))) };
}
