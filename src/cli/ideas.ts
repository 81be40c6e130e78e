import { openIdeas } from "../engine/views/backlog";
import { withProject } from "./context";
import { print, printJson, printWrapped } from "./output";

export function ideas({ json }: { json?: boolean }): Promise<void> {
  return withProject((line, projectId) => {
    const open = openIdeas(line, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print('No ideas. Note one with: millwright ideas add "…"');
    for (const { id, text, task } of open)
      printWrapped(`${id} `.padEnd(5), task === null ? text : `${text} (conversation #${task})`);
    print('\nTalk one through with "millwright ideas open N", or "millwright ideas drop N".');
  });
}
