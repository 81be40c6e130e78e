// Takes a branch that a person or any agent wrote through the gates, as a task whose first round is done.
import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { creditsOf, wordsOf } from "../../../core/commits/branch-words";
import { Refusal } from "../../../core/refusal";
import { cycleThrough } from "../../../core/tasks/dispatch";
import { cancel } from "../../../core/tasks/moves";
import { isCheckOnly, isFinished, type Task } from "../../../core/tasks/task";
import { clip, plural } from "../../../core/text";
import { branchNames } from "../../../git/branches";
import { commitNamed, commitsBeyond, mergeBase } from "../../../git/submitted";
import { openOnto } from "../../filing/branches";
import { fileTask, MAX_TITLE_CHARACTERS, workflowFor } from "../../filing/tasks";
import type { ProjectContext } from "../../state/project-context";
import { withoutKnownSecrets } from "../../state/secrets";
import { logTaskEvent, moveTask } from "../../state/transitions";
import { allow, branchName, criteria, ONTO_HELP } from "./add";
import { command, refuseWhileLanding, shortText } from "./command";

const MAX_SUMMARY_CHARACTERS = 20_000;

const tipOfTask = ({ origin }: Task): string => origin.submitted?.commit ?? "";

function tipOf({ repository }: ProjectContext, branch: string): string {
  const commit = commitNamed(repository, branch);
  if (commit !== undefined) return commit;
  const next = `Name one of this repository's, such as ${closest(branch, branchNames(repository))}.`;
  throw new Refusal(`There is no branch "${branch}".`, next, "input");
}

/** `known` are the commits that it does not bring itself, and `after` the open tasks that bring some. */
type Start = { base: string; known: string[]; after: number[] };

/**
 * Where the branch's new work begins. Trunk holds each of the `earlier` submissions as one commit of
 * its own, or will, so git does not know that those commits are taken.
 */
function startOf(context: ProjectContext, commit: string, earlier: Task[]): Start {
  const { repository, trunk, trunkRef } = context;
  const tip = commitNamed(repository, trunkRef) ?? tipOf(context, trunk);
  const fork = mergeBase(repository, tip, commit);
  if (fork === undefined) {
    const next = "Submit a branch that was made from it. In a shallow clone, fetch more history.";
    throw new Refusal(`That branch shares no history with ${trunk}.`, next, "input");
  }
  const holds = (newer: string, older: string): boolean =>
    mergeBase(repository, newer, older) === older;
  const beneath = earlier.filter((task) => holds(commit, tipOfTask(task)));
  const taken = beneath.map(tipOfTask);
  return {
    base: taken.reduce((base, known) => (holds(known, base) ? known : base), fork),
    known: [tip, ...taken],
    after: beneath.filter(({ state }) => !isFinished(state)).map(({ id }) => id),
  };
}

function refuseUnlessItLands(context: ProjectContext, workflow: string): void {
  const { phases, start } = workflowFor(context, { title: "", workflow });
  if (phases[start]?.then === "land") return;
  const because = `The workflow "${workflow}" does not begin with a change that lands.`;
  throw new Refusal(because, "Choose one that does, such as feature or bugfix.", "input");
}

export const submit = command({
  input: z.object({
    branch: branchName,
    title: shortText(MAX_TITLE_CHARACTERS).optional(),
    onto: branchName.optional(),
    workflow: z.string().optional(),
    criteria: criteria.default([]),
    allow: allow.default([]),
    checkOnly: z.boolean().default(false),
  }),
  tool: {
    name: "submit_branch",
    description:
      "Take the commits of a branch through the project's checks, proof and review, and land them. The branch is not moved.",
    fields: {
      branch: "Only what is committed to it counts.",
      title: "By default the subject of its first commit.",
      onto: ONTO_HELP,
      criteria: "What must be true of the change.",
      checkOnly: "Only report what the gates say, and land nothing.",
    },
  },
  run(homeContext, project, { branch, title, onto, checkOnly, ...filing }) {
    const context = openOnto(homeContext, project.id, onto);
    const { repository, store, trunk } = context;
    const commit = tipOf(context, branch);
    const earlier = store.tasks
      .ofProject(project.id)
      .filter(({ origin, target }) => origin.submitted && target === trunk);
    const open = earlier.filter(
      (task) => !isFinished(task.state) && task.origin.submitted?.branch === branch,
    );
    const asksNoMore = ({ id, workflow }: Task): boolean => {
      const has = store.tasks.contract(id);
      const isWithin = (field: "criteria" | "allow"): boolean =>
        filing[field].every((one) => has[field].includes(one));
      return (
        (filing.workflow ?? workflow) === workflow && isWithin("criteria") && isWithin("allow")
      );
    };
    const same = open.find(
      (task) => tipOfTask(task) === commit && isCheckOnly(task) === checkOnly && asksNoMore(task),
    );
    if (same) return { said: `#${same.id} already has this commit of ${branch}.`, taskId: same.id };

    // A check must not call off a landing.
    const replaced = open.filter((old) => isCheckOnly(old) || !checkOnly);
    const workflow = filing.workflow ?? replaced.at(-1)?.workflow ?? "feature";
    refuseUnlessItLands(context, workflow);
    // Those that wait for this branch will wait for the new task, so it cannot wait for them.
    const idsOf = (id: number): number[] => store.tasks.dependencyIds(id);
    const isLanding = (task: Task): boolean =>
      !isFinished(task.state) &&
      !isCheckOnly(task) &&
      !open.some(({ id }) => id === task.id || cycleThrough(id, [task.id], idsOf));
    const beneath = earlier.filter((task) =>
      task.commit === null
        ? !checkOnly && isLanding(task) && tipOfTask(task) !== commit
        : !store.tasks.undoing(task.id),
    );
    const { base, known, after } = startOf(context, commit, beneath);
    const commits = commitsBeyond(repository, commit, known);
    if (commits.length === 0) {
      const next = "Commit your work to a branch of its own, and submit that.";
      throw new Refusal(`${branch} has no commit that ${trunk} lacks.`, next, "input");
    }
    const words = withoutKnownSecrets(context, wordsOf(commits, title));
    const summary = clip(words.summary, MAX_SUMMARY_CHARACTERS);
    const task = fileTask(context, {
      workflow,
      // Conditions pass on to a newer commit. Permissions were given for the old one alone.
      criteria: [
        ...new Set([
          ...replaced.flatMap(({ id }) => store.tasks.contract(id).criteria),
          ...filing.criteria,
        ]),
      ],
      after: [...new Set([...replaced.flatMap(({ id }) => idsOf(id)), ...after])],
      allow: filing.allow,
      title: clip(words.title || branch, MAX_TITLE_CHARACTERS),
      body: summary,
      seed: { summary, commit, base },
      submitted: { branch, commit, ...creditsOf(commits), isCheckOnly: checkOnly },
    });
    const taken = `${plural(commits.length, "commit")} of ${branch}, up to ${commit.slice(0, 7)}`;
    logTaskEvent(context, task, `It ${checkOnly ? "only checks" : "lands"} ${taken}.`);
    for (const old of replaced) {
      refuseWhileLanding(project, old);
      moveTask(context, old, cancel, `Replaced by #${task.id}.`);
      store.tasks.replaceDependency(old.id, [task.id]);
    }
    const said = [
      `Queued #${task.id} to ${checkOnly ? "check" : "land"} ${taken}: ${task.title}`,
      ...after.map((id) => `It is built on #${id}, and waits for that.`),
      ...replaced.map(({ id }) => `It replaces #${id}.`),
    ];
    return { said: said.join("\n"), taskId: task.id };
  },
});
