// Keeping or dropping a suggestion: a design rule, or a flow to run on every later change.
import * as z from "zod";
import { addDesignRule, addKeptFlow } from "../../../config/browser-files";
import { readProjectConfig } from "../../../config/project-config";
import { DESIGN_RULES_FILE, type Flow, KEPT_FLOWS_FILE } from "../../../core/browser/plan";
import { Refusal } from "../../../core/refusal";
import { oneLine } from "../../../core/text";
import type { Project } from "../../../store/projects";
import type { Store } from "../../../store/store";
import type { Suggestion } from "../../../store/suggestions";
import { MAX_RULE_CHARACTERS } from "../../learning/design-rules";
import type { StoreContext } from "../../state/context";
import { logEvent } from "../../state/transitions";
import { command, freeText, numberOf } from "./command";

const byId = z.object({ suggestion: z.int("expected a suggestion's number") });

function openSuggestion(store: Store, project: Project, id: number): Suggestion {
  const found = store.suggestions.open(project.id).find((one) => one.id === id);
  if (found) return found;
  const next = 'See the open ones on the scorecard, or run "millwright suggestions".';
  throw new Refusal(`This project has no open suggestion ${id}.`, next);
}

function settle(
  context: StoreContext,
  project: Project,
  { id, taskId, text }: Suggestion,
  state: "kept" | "dropped",
): void {
  context.store.suggestions.settle(id, { state, text });
  logEvent(context, { projectId: project.id, taskId }, `You ${state} the suggestion: ${text}`);
}

/** Returns the name that the flow was saved under. */
function keepFlow({ root }: Project, flow: Flow): string {
  const { browser } = readProjectConfig(root);
  if (browser) return addKeptFlow(root, browser, flow);
  const next = 'Put "browser" back in .millwright/config.yaml, or drop the suggestion.';
  throw new Refusal("The config has no browser, so no flow can run.", next);
}

export const keepSuggestion = command({
  cli: {
    name: "suggestions keep",
    description: "write one into the project's design rules or flows",
    args: {
      suggestion: numberOf("suggestion"),
      text: {
        syntax: "--text <text>",
        help: "the rule in other words, or another name for the flow",
      },
    },
  },
  input: byId.extend({
    text: freeText
      .pipe(z.string().max(MAX_RULE_CHARACTERS, "is over the limit of 1,000 characters"))
      .optional(),
  }),
  run(context, project, input) {
    const suggestion = openSuggestion(context.store, project, input.suggestion);
    const { text, flow } = suggestion;
    const wording = oneLine(input.text ?? text);
    if (flow) {
      const name = keepFlow(project, { ...flow, name: wording });
      settle(context, project, { ...suggestion, text: name }, "kept");
      return { said: `Kept as "${name}" in ${KEPT_FLOWS_FILE}.` };
    }
    settle(context, project, suggestion, "kept");
    addDesignRule(project.root, wording);
    return { said: `Added to ${DESIGN_RULES_FILE}.` };
  },
});

export const dropSuggestion = command({
  cli: {
    name: "suggestions drop",
    description: "take one off the list",
    args: { suggestion: numberOf("suggestion") },
  },
  input: byId,
  run(context, project, { suggestion }) {
    settle(context, project, openSuggestion(context.store, project, suggestion), "dropped");
    return { said: `Dropped suggestion ${suggestion}.` };
  },
});
