import { type IdeaView, openIdeas } from "../engine/api/views/backlog";
import { withProject } from "./context";
import { print, printJson, printWrapped } from "./output";

function printIdea({ id, text, task, proposal }: IdeaView): void {
  printWrapped(`${id} `.padEnd(5), task === null ? text : `${text} (taken up as #${task})`);
  if (!proposal) return;
  const { from, generation, waitsBecause, verdict } = proposal;
  const facts = [`Proposed after #${from}, generation ${generation}.`, waitsBecause, verdict];
  printWrapped(" ".repeat(5), facts.filter(Boolean).join(" "));
}

export function ideas({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openIdeas(context.store, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print('No ideas. Note one with: millwright ideas add "…"');
    open.forEach(printIdea);
    print('\nTake one up with "millwright ideas open N", "ideas queue N" or "ideas drop N".');
  });
}
