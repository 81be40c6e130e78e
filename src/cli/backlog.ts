// Lists what waits for the operator to take up or drop: ideas, debts and suggestions.
import { type IdeaView, openDebts, openIdeas } from "../engine/api/views/backlog";
import { openSuggestions } from "../engine/api/views/pictures";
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

export function debts({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openDebts(context.store, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print("Nothing is left to fix.");
    for (const { id, text, task } of open)
      printWrapped(`${id} `.padEnd(5), task === null ? text : `${text} (left by #${task})`);
    print('\nMake a task of one with "millwright debts queue N", or "millwright debts drop N".');
  });
}

export function suggestions({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openSuggestions(context.store, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print("No open suggestions.");
    for (const { id, kind, text, steps, task } of open) {
      const name = kind === "rule" ? "Design rule" : "Flow";
      printWrapped(`${id} `.padEnd(5), `${name} from #${task}: ${text}`);
      if (steps.length > 0) printWrapped("     ", steps.join(", "));
    }
    print('\nAnswer with "millwright suggestions keep N", or "millwright suggestions drop N".');
  });
}
