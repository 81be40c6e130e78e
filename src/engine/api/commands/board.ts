// Files a board: a task in which several models argue against the option that the operator favours.
import * as z from "zod";
import type { Ballot, Option } from "../../../core/decisions/ballot";
import { bullets, fenced, section, sections } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import { clip } from "../../../core/text";
import type { Store } from "../../../store/store";
import { fileOnce, MAX_TITLE_CHARACTERS } from "../../filing/tasks";
import { latestPlan } from "../../work/flow/handover";
import { command, numberOf } from "./command";
import { ballotId, optionNamed, SEE_OPEN_BALLOTS } from "./votes";

function caseFor(
  store: Store,
  { question, options, facts, tasks }: Ballot,
  leaning: Option,
): string {
  const optionWords = ({ label, consequence }: Option): string => `${label}. ${consequence}`;
  const others = options.filter((one) => one !== leaning);
  const plans = tasks.flatMap((task) => latestPlan(store, task)?.output.plan ?? []);
  return sections(
    question,
    section("The option about to be chosen", optionWords(leaning)),
    section("The other options", bullets(others.map(optionWords))),
    section("The facts", bullets(facts.map(({ text }) => text))),
    section("The work that it bears on", bullets(tasks.map((id) => store.tasks.get(id).title))),
    ...plans.map((plan) => section("The plan", fenced(plan, "markdown"))),
  );
}

/** The ballot stays open, since a board only gives advice. */
export const convene = command({
  cli: {
    name: "board",
    description: "have several models argue against an option before you vote for it",
    args: {
      ballot: numberOf("ballot"),
      option: { syntax: "[option]", help: "the default is the recommended one" },
    },
    listedBefore: "workflow",
  },
  needsEngine: true,
  input: z.object({ ballot: ballotId, option: z.string().trim().toLowerCase().optional() }),
  run(context, project, input) {
    const ballot = context.store.ballots.open(project.id).find(({ id }) => id === input.ballot);
    if (!ballot) throw new Refusal(`Ballot ${input.ballot} is not open.`, SEE_OPEN_BALLOTS);
    const { id, question, options } = ballot;
    const recommended = options.find(({ isRecommended }) => isRecommended)?.id;
    const leaning = optionNamed(ballot, input.option ?? recommended);
    const key = `board ${id} ${leaning.id}`;
    const title = clip(`The case against "${leaning.label}": ${question}`, MAX_TITLE_CHARACTERS);
    const body = caseFor(context.store, ballot, leaning);
    const board = fileOnce(context, project, { title, body, workflow: "board", key });
    return {
      said: `Models make the case against it in #${board.id}. Ballot ${id} stays open.`,
      taskId: board.id,
    };
  },
});
