import { openSuggestions } from "../engine/api/views/pictures";
import { withProject } from "./context";
import { print, printJson, printWrapped } from "./output";

export function suggestions({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openSuggestions(context.store, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print("No open suggestions.");
    for (const { id, kind, text, steps, task } of open) {
      printWrapped(
        `${id} `.padEnd(5),
        `${kind === "rule" ? "Design rule" : "Flow"} from #${task}: ${text}`,
      );
      if (steps.length > 0) printWrapped("     ", steps.join(", "));
    }
    print('\nAnswer with "millwright suggestions keep N", or "millwright suggestions drop N".');
  });
}
