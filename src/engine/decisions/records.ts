// Settled decisions: filed in the project's decision folder daily, and quoted to models.
import { type Ballot, decisionRecord, outcomeWords } from "../../core/decisions/ballot";
import { bullets, section } from "../../core/markdown";
import { plural } from "../../core/text";
import type { Store } from "../../store/store";
import { fileTask } from "../filing/tasks";
import { dateOf, midnightMs } from "../state/dates";
import type { ProjectContext } from "../state/project-context";

function fileName({ id, question, closedAtMs }: Ballot): string {
  const words = question.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return `${[dateOf(closedAtMs ?? 0), id, ...words.slice(0, 8)].join("-").slice(0, 100)}.md`;
}

/** A decision whose work never landed, or has been taken back, describes nothing on trunk. */
export function fileRecords(context: ProjectContext): void {
  const { store, project, config } = context;
  const stands = (id: number): boolean =>
    store.tasks.get(id).state === "done" && !store.tasks.undoing(id);
  store.transaction(() => {
    const settled = store.ballots.unrecorded(project.id, midnightMs(context.now()));
    const due = settled.filter(({ tasks }) => tasks.some(stands));
    if (due.length === 0) return;
    const pages = due.map((ballot) => [
      `${config.ballots.folder}/${fileName(ballot)}`,
      decisionRecord(ballot),
    ]);
    const summary = due.map(({ question }) => `- ${question}`).join("\n");
    const { id } = fileTask(context, {
      title: `Record ${plural(due.length, "decision")}`,
      body: summary,
      workflow: "record",
      isChore: true,
      allow: [`package:${config.ballots.folder.split("/")[0]}`],
      seed: { summary, files: Object.fromEntries(pages) as Record<string, string> },
    });
    for (const ballot of due) store.ballots.update(ballot.id, { recordedBy: id });
  });
}

const MAX_PRECEDENTS = 40;

export function ledgerLine(ballot: Ballot): string {
  const outcome = ballot.state === "logged" ? "" : ` ${outcomeWords(ballot)}`;
  return `Ballot ${ballot.id} (${ballot.colour}): ${ballot.question}${outcome}`;
}

export function precedents(store: Store, projectId: number): string {
  const settled = store.ballots.latestSettled(projectId, MAX_PRECEDENTS);
  return section("Earlier decisions in this project", bullets(settled.map(ledgerLine)));
}
