import { openDebts } from "../engine/api/views/backlog";
import { withProject } from "./context";
import { print, printJson, printWrapped } from "./output";

export function debts({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openDebts(context.store, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print("No open debts.");
    for (const { id, text, task } of open)
      printWrapped(`${id} `.padEnd(5), task === null ? text : `${text} (left by #${task})`);
    print('\nMake a task of one with "millwright debts queue N", or "millwright debts drop N".');
  });
}
