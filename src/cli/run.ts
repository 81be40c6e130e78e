import { messageOf, Refusal } from "../core/refusal";
import { projectAt } from "../engine/api/commands/projects";
import { eventFeed } from "../engine/api/views/activity";
import { requireSoundConfig } from "../engine/api/views/config";
import { queueOf } from "../engine/api/views/queue";
import { workIsDueWithin } from "../engine/api/views/work-due";
import type { HomeContext } from "../engine/state/context";
import { Leadership, type LeadershipListener } from "../engine/tick/leadership";
import { watchForStop } from "../install/background";
import { collectWhenQuiet } from "../system/heap";
import { TelegramCompanion } from "../telegram/companion";
import { withHome } from "./context";
import { clockTime, indented, print, printError, printStyled, styled } from "./output";
import { printRow } from "./tasks";

const IDLE_HORIZON_MS = 60_000;

/** `interrupted` is thrown if it is stopped before `isOver` holds. */
type Terms = { isOver?(leads: boolean): boolean; givesWay?: () => boolean; interrupted?: Refusal };

export function untilIdle(context: HomeContext): Terms {
  return {
    isOver: () => !workIsDueWithin(context, IDLE_HORIZON_MS),
    interrupted: new Refusal("Stopped with work still to do.", "Run it again. Nothing is lost."),
  };
}

/** Runs the engine, or follows the one that runs, and prints events. */
export async function runEngine(context: HomeContext, terms: Terms = {}): Promise<void> {
  const isAskedToStop = watchForStop(context.home);
  const newEvents = eventFeed(context);
  const printEvents = (): void => {
    const events = newEvents();
    if (events.length > 0) collectWhenQuiet();
    for (const { atMs, taskId, text } of events) {
      const task = (taskId === null ? "" : `#${taskId}`).padEnd(4);
      printStyled(
        styled("dim", `${clockTime(atMs)} `),
        styled("bold", `${task} `),
        styled("reset", indented(text, 14)),
      );
    }
  };
  let leadership: Leadership | undefined;
  let led = true;
  try {
    await new Promise<void>((resolve, reject) => {
      const stop = (): void => (terms.interrupted ? reject(terms.interrupted) : resolve());
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
      const listener: LeadershipListener = {
        givesWay: terms.givesWay,
        onTick(leads) {
          if (leads !== led)
            print(leads ? "Taking over as the engine." : "Another engine leads. Following it.");
          led = leads;
          printEvents();
          if (terms.isOver?.(leads)) resolve();
          else if (isAskedToStop()) stop();
        },
        onError: (error) =>
          error instanceof Refusal
            ? reject(error)
            : printError(`Engine fault: ${messageOf(error)}`),
      };
      leadership = new Leadership(context, listener, [new TelegramCompanion(context, printError)]);
    });
  } finally {
    await leadership?.stop();
  }
  printEvents();
}

export function run(options: { untilIdle?: boolean }): Promise<void> {
  return withHome(async (context) => {
    // The engine serves every project, so it may be started from anywhere.
    const project = await projectAt(context, process.cwd()).catch(() => undefined);
    requireSoundConfig(context, project?.id);
    if (!options.untilIdle)
      print(
        "Running. Ctrl+C stops new work; agents at work carry on, for the next engine to adopt.",
      );
    await runEngine(context, options.untilIdle ? untilIdle(context) : undefined);

    const left = project
      ? queueOf(context, project.id).items.filter(({ group }) => group !== "done")
      : [];
    if (left.length > 0) print("\nStill open:");
    for (const item of left) printRow(item);
  });
}
