// Every command of the extension. package.json gives each its title, icon and menus.
import { Refusal } from "../../core/refusal";
import type { SimpleTaskAction } from "../../engine/api/commands/table";
import { applyAndOpen } from "../discussion/tabs";
import { type Action, allows } from "../queue/actions";
import { applyCommand } from "../state/apply-command";
import { Project, type RowData, type TaskRef } from "../state/project";
import { inert, taskName } from "../state/text";
import { addTask, addTaskFromSelection, startWorkflow, submitDraft } from "./add-task";
import { addIdea, dropIdea, openIdea, queueIdea, settleDebt } from "./backlog";
import { raiseBudget, setBudget } from "./budgets";
import {
  applyToEach,
  approveLanding,
  followUp,
  moveToFront,
  rejectLanding,
  rename,
  say,
  type Selected,
  setDependencies,
  setPriority,
  setSize,
  submitAmendment,
  undo,
} from "./change-task";
import { addChannel, setChannelKey } from "./channels";
import { addComment, commentOnLine, deleteComment, sendComments } from "./comments";
import { drill, drillModelsToo } from "./drill";
import { evaluate } from "./evaluate";
import { connectForge, importIssues, openPullRequest } from "./forge";
import { addToClaudeCode, installCli, installJobService } from "./install";
import { addJob, runJob } from "./jobs";
import { addNote, forgetNote, openNote } from "./memory";
import { moreCommands } from "./more";
import {
  demo,
  doctor,
  openConfig,
  openManual,
  openSettings,
  openTask,
  showBallots,
  showClash,
  showTerminal,
} from "./open";
import { confirmed, pickProject, pickTask } from "./pickers";
import { importPlan } from "./import";
import { submitPlan } from "./plans";
import type { Services } from "./services";
import { setUp, storeSetupSecret } from "./set-up";
import { submitBranch } from "./submit";
import { handBack, openWorktree, runApp, takeOver } from "./take-over";
import { pairTelegram, showTelegram, unpairTelegram } from "./telegram";
import { showWorkflow } from "./workflows";

/** `argument` is a tree node or a page's task if a button ran the command, but may be anything. */
type Handler = (services: Services, argument: unknown, selection?: unknown) => unknown;

function rowDataOf(argument: unknown): RowData {
  const isNode = argument instanceof Object && "project" in argument;
  return isNode && argument.project instanceof Project ? (argument as RowData) : {};
}

/** Replaces the argument of a click during a redraw, for which the editor passes no row. */
const FORGOTTEN_ROW = Symbol("forgotten row");

/** Without a row `run` asks which one is meant. That suits the palette, so a lost click is refused. */
function onRow(run: (services: Services, row: RowData) => unknown): Handler {
  return (services, argument) => {
    if (argument !== FORGOTTEN_ROW) return run(services, rowDataOf(argument));
    throw new Refusal("The rows changed as you clicked, so nothing was done.", "Click again.");
  };
}

function onTask(
  action: Action,
  purpose: string,
  run: (services: Services, ref: TaskRef) => unknown,
): Handler {
  return onRow(async (services, { project, task }) => {
    const ref = project && task ? { project, task } : await pickTask(services, action, purpose);
    if (ref) await run(services, ref);
  });
}

/** Landing is hard to undo, so it asks first if the row has only just moved under the pointer. */
const approve: Handler = (services, argument) => {
  const { project, task } = rowDataOf(services.trees.displacedBy(argument));
  const isInDoubt = project && task && allows({ project, task }, "approve");
  return onTask("approve", "approve", async (_services, ref) => {
    const question = `Land ${inert(taskName(ref.task), 80)}?`;
    if (isInDoubt && !(await confirmed(question, "The rows moved as you clicked.", "Land It")))
      return;
    await approveLanding(services, ref);
  })(services, argument);
};

/** For a multi-selection. Rows that do not allow the action are skipped. */
function onTasks(
  action: Action,
  purpose: string,
  run: (services: Services, refs: Selected) => unknown,
): Handler {
  return (services, argument, selection) => {
    const refs = (Array.isArray(selection) ? selection : [])
      .map(rowDataOf)
      .flatMap(({ project, task }) => (project && task ? { project, task } : []))
      .filter((ref) => allows(ref, action));
    // Deduplicate, since the note rows under a task refer to it too.
    const [first, ...rest] = new Map(refs.map((ref) => [ref.task.id, ref])).values();
    if (first && argument !== FORGOTTEN_ROW) return run(services, [first, ...rest]);
    return onTask(action, purpose, (_services, ref) => run(services, [ref]))(services, argument);
  };
}

function onProject(
  run: (services: Services, project: Project, more: RowData) => unknown,
  fits?: (project: Project) => boolean,
): Handler {
  return async (services, argument) => {
    const project = rowDataOf(argument).project ?? (await pickProject(services, fits));
    if (project) await run(services, project, rowDataOf(argument));
  };
}

function byId(name: SimpleTaskAction, purpose: string): Handler {
  return onTasks(name, purpose, (services, refs) => applyToEach(services, refs, name, {}));
}

function pausing(name: "pause" | "resume"): Handler {
  return onProject(
    (services, project) => applyCommand(services, project, name, {}),
    ({ view }) => view.queue.paused === (name === "resume"),
  );
}

const commands: Record<string, Handler> = {
  setUp,
  addTask: onProject(addTask),
  addTaskFromSelection,
  addTaskFromDescription: ({ draft }) => draft.open(),
  submitDraft,
  submitBranch,
  startWorkflow: onProject((services, project, { workflow }) =>
    startWorkflow(services, project, workflow),
  ),
  pause: pausing("pause"),
  resume: pausing("resume"),
  filterQueue: ({ filter }) => filter.ask(),
  clearFilter: ({ filter }) => filter.set(""),

  openTask: onTask("showTask", "open", openTask),
  showTask: onTask("showTask", "show", ({ pages }, ref) => pages.show(ref)),
  showChanges: onTask("showChanges", "show the changes of", ({ diffs }, ref) => diffs.show(ref)),
  showTerminal: onTask("showTerminal", "watch", showTerminal),
  approve,
  reject: onTask("reject", "reject", rejectLanding),
  say: onTask("say", "send a message to", say),
  cancel: byId("cancel", "cancel"),
  retry: byId("retry", "retry"),
  fixTrunk: byId("fixTrunk", "mark as fixing trunk"),
  moveToFront: onTasks("moveToFront", "move to the front", moveToFront),
  setPriority: onTasks("setPriority", "set the priority of", setPriority),
  setSize: onTasks("setSize", "set the size of", setSize),
  setBudget: onTask("setBudget", "set the budget of", setBudget),
  raiseBudget: onProject(raiseBudget),
  showClash: onTask("showClash", "show your file for", (_services, ref) => showClash(ref)),
  setDependencies: onTask("setDependencies", "set the dependencies of", setDependencies),
  rename: onTask("rename", "rename", rename),
  amend: onTask("amend", "edit", ({ amendments }, ref) => amendments.open(ref)),
  submitAmendment,
  undo: onTask("undo", "undo", undo),
  followUp: onTask("followUp", "follow up", followUp),

  takeOver: onTask("takeOver", "take over", takeOver),
  openWorktree: onTask("openWorktree", "open the worktree of", openWorktree),
  runApp: onTask("runApp", "run the app of", runApp),
  handBack: onTask("handBack", "hand back", handBack),

  addComment,
  commentOnLine,
  deleteComment,
  sendComments,

  addIdea: onProject(addIdea),
  openIdea: onRow(openIdea),
  queueIdea: onRow(queueIdea),
  dropIdea: onRow(dropIdea),
  refine: onTask("refine", "talk over", (services, { project, task }) =>
    applyAndOpen(services, project, "refine", { id: task.id }),
  ),
  showProceedings: onTask("showProceedings", "read", ({ discussions }, { project, task }) =>
    discussions.show(project, task.id),
  ),
  showWorkflow: (services, argument) => showWorkflow(services, rowDataOf(argument)),
  editPlan: onTask("editPlan", "edit the plan of", ({ plans }, { project, task }) =>
    plans.open(project, task.id),
  ),
  submitPlan,
  importPlan,

  connectForge: onProject(connectForge),
  importIssues: onProject(importIssues),
  openPullRequest: onTask("openPullRequest", "open the pull request of", openPullRequest),

  dropNote: onProject(addNote),
  openNote: onRow(openNote),
  forgetNote: onRow(forgetNote),
  addJob: onProject(addJob),
  runJob: onRow(runJob),

  showBallots: onRow(showBallots),
  // Separate from showBallots, because a view's title button is passed the focused row.
  showAllBallots: ({ ballots }) => ballots.show(),
  queueDebt: onRow((services, row) => settleDebt(services, "queueDebt", row)),
  dropDebt: onRow((services, row) => settleDebt(services, "dropDebt", row)),

  showScorecard: onProject(({ scorecard }, project) => scorecard.show(project)),
  showDashboard: ({ dashboard }) => dashboard.show(),
  openConfig: onProject((_services, project, { task }) => openConfig(project, task)),
  openSettings,
  openManual,
  addChannel,
  setChannelKey,
  storeSetupSecret: onProject(storeSetupSecret),
  pairTelegram,
  showTelegram,
  unpairTelegram,
  showLog: ({ log }) => log.show(),
  rescan: ({ workspace }) => workspace.scan(),
  restoreStore: ({ homes }) => homes.restore(),
  installCli,
  addToClaudeCode,
  installService: installJobService,
  doctor,
  drill: onProject((services, project) => drill(services, project)),
  drillModels: onProject(drillModelsToo),
  evaluate: onProject(evaluate),
  showEvaluation: onProject(({ evaluation }, project) => evaluation.show(project)),
  demo,
  getStarted: ({ walkthrough }) => walkthrough.show(),
  more: moreCommands,
};

/** The palette gives no arguments. A row's button gives its row, unless the editor has forgotten that. */
function argumentOf(values: unknown[]): unknown {
  const [first, selection] = values;
  const rows: unknown[] = Array.isArray(selection) ? selection : values.slice(0, 1);
  return rows.some((row) => !row) ? FORGOTTEN_ROW : first;
}

export function runCommand(services: Services, name: string, values: unknown[]): unknown {
  const handler = commands[name];
  if (!handler) throw new Error(`The command ${name} has no code.`);
  return handler(services, argumentOf(values), values[1]);
}
