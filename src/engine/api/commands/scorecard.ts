import * as z from "zod";
import { command } from "./command";

/** `until` is the end of the scorecard that was read, so that later work still counts as new. */
export const markRead = command({
  input: z.object({ until: z.iso.datetime() }),
  run(context, project, { until }) {
    const lookedAtMs = Math.max(project.lookedAtMs ?? 0, Date.parse(until));
    context.store.projects.update(project.id, { lookedAtMs: Math.min(lookedAtMs, context.now()) });
    return { said: "Marked as read." };
  },
});
