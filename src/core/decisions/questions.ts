// Ballot questions that are written without a model.
import { clip, listed, oneLine, plural } from "../text";
import { choiceTitle } from "../titles";
import type { Option, Question } from "./ballot";
import { type Colour, crossingsOf, DECISION_KIND, type Fact, UNPROVEN_KIND } from "./facts";

type Named = { id: number; title: string };

const MAX_QUESTION_CHARACTERS = 400;

export function sentence(text: string): string {
  return clip(oneLine(text), MAX_QUESTION_CHARACTERS);
}

function option(id: string, effect: Option["effect"], label: string, consequence: string): Option {
  return { id, effect, label, consequence, isReversible: true, isRecommended: false };
}

const recommended = (plain: Option): Option => ({ ...plain, isRecommended: true });

function asked(topic: Question["topic"], question: string, options: Option[]): Question {
  return { topic, colour: "red", question, options, facts: [], advice: [], isLasting: false };
}

/** With no advice, the reversible option is the recommended one. */
function permissionOptions(count: number): Option[] {
  const it = count === 1 ? "it" : "them";
  const goesOn = "The work goes on, and you are not asked this again.";
  return [
    { ...option("approve", "allow", `Allow ${it}`, goesOn), isReversible: false },
    recommended(
      option(
        "reject",
        "refuse",
        `Do without ${it}`,
        `The builder reworks its change without ${it}.`,
      ),
    ),
  ];
}

const CANCEL = option("reject", "cancel", "Cancel the task", "A retry can take it up again.");

const VETO_OPTIONS = [
  recommended(option("approve", "allow", "Keep it as built", "The decision becomes final.")),
  option("reject", "refuse", "Veto", "The change is taken back and reworked."),
];

const UNPROVEN_OPTIONS = [
  option(
    "approve",
    "allow",
    "Go on without proof",
    "It is reviewed, and lands marked as unproven.",
  ),
  recommended(option("reject", "refuse", "Ask for a test", "The builder tries again.")),
];

function headline(facts: Fact[]): string {
  const [only] = facts;
  if (only && facts.length === 1) return sentence(only.text);
  if (facts.every(({ kind }) => kind === DECISION_KIND))
    return sentence(`The builder settled ${facts.length} questions. ${only?.text}`);
  const names = listed([...new Set(facts.map(({ name }) => name))], 3);
  return sentence(`${plural(facts.length, "change")} cross a line: ${names}.`);
}

export function changeQuestion(facts: Fact[], colour: Colour): Question {
  const crossings = crossingsOf(facts);
  const plain = asked("change", headline(crossings), permissionOptions(crossings.length));
  const red = crossings.every(({ kind }) => kind === UNPROVEN_KIND)
    ? UNPROVEN_OPTIONS
    : plain.options;
  const options = { green: [], yellow: VETO_OPTIONS, red }[colour];
  return { ...plain, colour, facts, options };
}

export function escalationQuestion(facts: Fact[]): Question {
  const decides = "It takes the choice that it finds best, and reports it.";
  const options = [
    option("approve", "instruct", "Let the builder decide", decides),
    recommended(option("retry", "retry", "Try again", "Do this once you have cleared its way.")),
    CANCEL,
  ];
  return { ...asked("escalation", sentence(facts[0]?.text ?? ""), options), facts };
}

export function reviewQuestion(task: Named, rounds: number, facts: Fact[]): Question {
  const question = `Review still objects to "${task.title}" after ${plural(rounds, "round")}.`;
  const options = [
    recommended(option("retry", "retry", "Give it more rounds", "The builder tries again.")),
    option("approve", "allow", "Land it anyway", "What review found is listed under Left to fix."),
    CANCEL,
  ];
  return { ...asked("review", question, options), facts };
}

export function landingQuestion(task: Named, trunk: string): Question {
  return asked("landing", `Land "${task.title}" on ${trunk}?`, [
    recommended(option("approve", "allow", "Land it", "It joins the merge queue.")),
    CANCEL,
  ]);
}

export function alarmQuestion(subject: string, reds: Question[]): Question {
  const question = `${subject} has raised ${reds.length} red decisions within a day, so it is frozen. Its specification is the likely cause.`;
  const held = "Its tasks are held until you edit, message or retry each.";
  const options = [
    recommended(option("refine", "hold", "Hold its tasks, to reword them", held)),
    option("resume", "resume", "Resume as it is", "Its tasks go on, and the count starts again."),
  ];
  const facts = reds.map(({ topic, question: text }): Fact => {
    return { kind: topic, name: subject, floor: "red", text };
  });
  return { ...asked("alarm", question, options), facts };
}

/** A phase that the operator takes. Its first branch is the recommended one. */
export function phaseQuestion(
  question: string,
  branches: [branch: string, consequence: string][],
  facts: Fact[],
): Question {
  const options = branches.map(([id, consequence], at) => {
    return { ...option(id, "branch", choiceTitle(id), consequence), isRecommended: at === 0 };
  });
  return { ...asked("phase", sentence(question), options), facts };
}

/** What a workflow has decided, for the ledger. */
export function conclusionEntry(task: Named, summary: string, details: string[]): Question {
  const facts = details.map((text): Fact => ({
    kind: "conclusion",
    name: `#${task.id}`,
    floor: "green",
    text,
  }));
  return {
    ...asked("conclusion", sentence(`${task.title}: ${summary}`), []),
    colour: "green",
    facts,
  };
}

/** What a librarian has filed, and what it has left. */
export function notesQuestion(filed: string[], left: string[]): Question {
  const rest = left.length > 0 ? ` ${plural(left.length, "note")} could not be filed.` : "";
  const options = [
    recommended(option("approve", "allow", "Keep them", "Builders read them.")),
    option("reject", "refuse", "Veto", "They leave memory, and go back to the inbox."),
  ];
  const facts = [...filed, ...left].map((text): Fact => {
    return { kind: "note", name: text, floor: "yellow", text };
  });
  const question = `Filed ${plural(filed.length, "note")} from your inbox.${rest}`;
  return { ...asked("notes", question, options), colour: "yellow", facts };
}
