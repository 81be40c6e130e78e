// Every command of the chat. A button runs one of these too.
import { closest } from "fastest-levenshtein";
import { Refusal } from "../core/refusal";
import { clip } from "../core/text";
import * as showing from "./showing";
import * as steering from "./steering";
import type { Handler, Turn } from "./turn";

type Command = {
  run: Handler;
  /** One with none is left out of the help. */
  does?: string;
  /** One that needs something typed after it is left out of the menu, which sends it bare. */
  needs?: string;
  takes?: string;
};

const help: Handler = (turn) => void turn.answer({ text: helpText() });

const commands = new Map<string, Command>(
  Object.entries({
    status: { run: showing.status, does: "What is running, queued and stopped" },
    ballots: { run: showing.ballots, does: "The open decisions" },
    scorecard: {
      run: showing.scorecard,
      takes: "[24h]",
      does: "What happened since you last looked",
    },
    quota: { run: showing.quota, does: "Usage windows and today's spending" },
    pause: { run: steering.pause, takes: "[project]", does: "Start and land nothing new" },
    resume: { run: steering.resume, takes: "[project]", does: "Go on" },
    add: { run: steering.add, needs: "TITLE", does: "Queue a task. More lines describe it" },
    idea: { run: steering.idea, needs: "TEXT", does: "Keep an idea for later" },
    show: { run: showing.show, needs: "12", does: "One task" },
    retry: { run: steering.byId("retry"), needs: "12", does: "Put it back in the queue" },
    cancel: { run: steering.byId("cancel"), needs: "12", does: "Stop it, and keep its work" },
    budget: { run: steering.budget, needs: "12 DOLLARS", does: "Let it spend more" },
    undo: { run: steering.undo, needs: "12 REASON", does: "Take landed work back" },
    attach: { run: steering.attach, needs: "12 [FILE]", does: "Give it a file from the inbox" },
    files: { run: showing.files, does: "The project's inbox" },
    project: { run: showing.project, does: "Choose where messages go" },
    help: { run: help, does: "What the bot can do" },
    start: { run: help },
    list: { run: showing.status },
    say: { run: steering.sayTo },
    vote: { run: steering.vote },
    veto: { run: steering.veto },
    choose: { run: steering.choose },
    fixtrunk: { run: steering.byId("fixTrunk") },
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
