// Stopping an evaluation, and taking or dropping the routes that it proposes.
import * as z from "zod";
import { readSettings } from "../../../config/settings";
import { routeFor } from "../../../core/capacity/own-routes";
import { adviceFrom } from "../../../core/evaluation/advice";
import { routeWords } from "../../../core/evaluation/wording";
import { Refusal } from "../../../core/refusal";
import { logProjectEvent } from "../../state/transitions";
import { command } from "./command";

const input = z.object({});

export const applyRoutes = command({
  cli: { name: "evaluate apply", description: "give this project the routes that it proposes" },
  input,
  run(context, project) {
    const run = context.store.evaluations.of(project.id)?.run;
    const proposed = run ? adviceFrom(run).routes : [];
    if (proposed.length === 0)
      throw new Refusal(
        "No evaluation proposes a route.",
        'Show the last evaluation in the editor, or run "millwright evaluate --last".',
      );
    const settings = readSettings(context.home.settingsFile);
    if (proposed.some(({ size }) => routeFor(settings, proposed, size).because === undefined)) {
      const next = "Evaluate again. No attempt is paid for twice.";
      throw new Refusal("The models or routes in your settings have changed since.", next);
    }
    const kept = project.routes?.filter((old) => !proposed.some(({ size }) => size === old.size));
    context.store.projects.update(project.id, { routes: [...(kept ?? []), ...proposed] });
    const said = `In this project, ${proposed.map(routeWords).join("; ")}.`;
    logProjectEvent(context, project.id, said);
    return { said };
  },
});

export const undoRoutes = command({
  cli: { name: "evaluate undo", description: "go back to the routes of your settings" },
  input,
  run(context, project) {
    const said = "This project uses the routes of your settings.";
    context.store.projects.update(project.id, { routes: null });
    if (project.routes) logProjectEvent(context, project.id, said);
    return { said };
  },
});

export const stopEvaluation = command({
  input,
  run({ store }, project) {
    const state = store.evaluations.stateOf(project.id);
    if (state !== "running" && state !== "stopping") return { said: "No evaluation is running." };
    // One that is stopping already may have a failure as its activity.
    if (state === "running")
      store.evaluations.update(project.id, { state: "stopping", activity: "" });
    return { said: "The evaluation is stopping. What it has found is kept." };
  },
});
