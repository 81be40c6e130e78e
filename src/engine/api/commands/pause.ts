import * as z from "zod";
import { liftHolds } from "../../capacity/channels";
import { logProjectEvent } from "../../state/transitions";
import { type Command, command } from "./command";

const nothing = z.object({});

function pausing(paused: boolean, description: string, said: string): Command<typeof nothing> {
  return command({
    cli: { name: paused ? "pause" : "resume", description },
    input: nothing,
    run(context, project) {
      context.store.projects.update(project.id, { paused });
      if (!paused) liftHolds(context);
      if (project.paused !== paused) logProjectEvent(context, project.id, said);
      return { said };
    },
  });
}

export const pause = pausing(
  true,
  "start and land nothing more in this project",
  "Paused. Running sessions finish; nothing new starts or lands.",
);
export const resume = pausing(false, "undo a pause, and try paused channels again", "Resumed.");
