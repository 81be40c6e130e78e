// Every command of the chat. A button runs one of these too.
import { closest } from "fastest-levenshtein";
import { Refusal } from "../core/refusal";
import { clip } from "../core/text";
import * as reads from "./read-commands";
import type { Handler, Turn } from "./turn";
import * as writes from "./write-commands";

type Command = {
  run: Handler;
  /** The help text. A command without one is hidden. */
  does?: string;
  /** Its required argument. This keeps it out of the menu, which sends commands without arguments. */
  needs?: string;
  takes?: string;
};

const help: Handler = (turn) => void turn.answer({ text: helpText() });

const commands = new Map<string, Command>(
  Object.entries({
    status: { run: reads.status, does: "What is running, queued and stopped" },
    ballots: { run: reads.ballots, does: "The open decisions" },
    scorecard: {
      run: reads.scorecard,
      takes: "[24h]",
      does: "What happened since you last looked",
    },
    quota: { run: reads.quota, does: "Usage windows and today's spending" },
    pause: { run: writes.pause, takes: "[project]", does: "Start and land nothing new" },
    resume: { run: writes.resume, takes: "[project]", does: "Go on" },
    add: { run: writes.add, needs: "TITLE", does: "Queue a task. More lines describe it" },
    idea: { run: writes.idea, needs: "TEXT", does: "Keep an idea for later" },
    show: { run: reads.show, needs: "12", does: "One task" },
    retry: { run: writes.byId("retry"), needs: "12", does: "Put it back in the queue" },
    cancel: { run: writes.byId("cancel"), needs: "12", does: "Stop it, and keep its work" },
    budget: { run: writes.budget, needs: "12 DOLLARS", does: "Let it spend more" },
    undo: { run: writes.undo, needs: "12 REASON", does: "Take landed work back" },
    attach: { run: writes.attach, needs: "12 [FILE]", does: "Give it a file from the inbox" },
    files: { run: reads.files, does: "The project's inbox" },
    project: { run: reads.project, does: "Choose where messages go" },
    help: { run: help, does: "What the bot can do" },
    start: { run: help },
    list: { run: reads.status },
    say: { run: writes.sayTo },
    vote: { run: writes.vote },
    veto: { run: writes.veto },
    choose: { run: writes.choose },
    fixtrunk: { run: writes.byId("fixTrunk") },
  }),
);

export function helpText(): string {
  const lines = [...commands].flatMap(([name, { does, needs, takes }]) =>
    does ? `${[`/${name}`, needs ?? takes ?? []].flat().join(" ")} – ${does}` : [],
  );
  return [
    "Decisions come here with buttons, and finished or stopped work as a summary.",
    'To talk to a task, reply to a message about it, or start with its number: "#12 use French". To name a project, start with "name:". Photos and files go the same way.',
    lines.join("\n"),
  ].join("\n\n");
}

export function commandMenu(): { command: string; description: string }[] {
  return [...commands].flatMap(([command, { does, needs }]) =>
    does && !needs ? { command, description: does } : [],
  );
}

export function runCommand(
  turn: Turn,
  { name, argument }: { name: string; argument: string },
): void {
  const command = commands.get(name);
  if (command) return command.run(turn, argument);
  const typed = clip(name, 40);
  const next = `Did you mean /${closest(typed, [...commands.keys()])}? /help lists them all.`;
  throw new Refusal(`There is no command /${typed}.`, next, "input");
}
