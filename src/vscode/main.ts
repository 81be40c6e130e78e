import * as vscode from "vscode";
import { takeNewsOfHandover } from "../install/handover";
import { installationAt } from "../system/installation";
import { Ballots } from "./ballots/ballots";
import { registerCommands } from "./commands/register";
import { Comments } from "./comments/comments";
import { Dashboard } from "./dashboard/dashboard";
import { DiscussionTabs } from "./discussion/tabs";
import { serveChangedFiles } from "./documents/changes";
import { Diffs } from "./documents/diffs";
import { Draft } from "./documents/draft";
import { Amendments, Plans } from "./documents/edits";
import { Reports } from "./documents/reports";
import { EvaluationTab } from "./evaluation/tab";
import { serveNotes, showMemory } from "./memory/notes";
import { Replies } from "./panels/replies";
import { QueueFilter } from "./queue/filter";
import { showQueue } from "./queue/view";
import { ScorecardTab } from "./scorecard/scorecard";
import { StoredKeys } from "./state/credentials";
import { Homes } from "./state/homes";
import { Log } from "./state/log";
import { Workspace } from "./state/workspace";
import { TaskPages } from "./task/pages";
import { Terminals } from "./terminals/sessions";
import { TakeOverTerminals } from "./terminals/take-over";
import { Trees } from "./trees/trees";
import { offerToRaiseBudget } from "./views/budget-button";
import { showBacklog } from "./views/backlog";
import { offerToChat } from "./views/chat";
import { showIdeas } from "./views/ideas";
import { Notices } from "./views/notices";
import { showSchedule } from "./views/schedule";
import { showStatus } from "./views/status-bar";
import { Walkthrough } from "./views/walkthrough";
import { serveGraphs } from "./workflow/graphs";
import { completeYaml, reportProblems } from "./yaml/language";

let shutDown: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const { extensionUri, workspaceState } = context;
  const log = new Log();
  const keys = new StoredKeys(context.secrets);
  const homes = new Homes(installationAt(context.extensionPath), keys, log);
  const workspace = new Workspace(homes, log);
  const terminals = new Terminals(workspace, workspaceState);
  const comments = new Comments({ log, workspace }, workspaceState);
  const diffs = new Diffs({ log, workspace }, workspaceState);
  const dashboard = new Dashboard(homes, log, extensionUri);
  const storage = context.storageUri ?? context.globalStorageUri;
  const draft = new Draft(storage, workspaceState);
  const amendments = new Amendments(storage);
  const plans = new Plans(storage);
  const replies = new Replies(workspace, workspaceState);
  const pages = new TaskPages({ log, workspace, replies, diffs }, extensionUri);
  const discussions = new DiscussionTabs({ log, workspace, plans, replies }, extensionUri);
  const scorecard = new ScorecardTab({ log, workspace, pages, discussions, diffs }, extensionUri);
  const ballots = new Ballots(
    { log, workspace, pages, discussions, comments, diffs },
    extensionUri,
  );
  const evaluation = new EvaluationTab({ log, workspace }, extensionUri);
  const graphs = serveGraphs({ log, workspace }, extensionUri);
  const notices = new Notices({ workspace, discussions, pages }, context);

  const filter = new QueueFilter();
  const trees = new Trees();

  const parts = {
    workspace,
    filter,
    trees,
    terminals,
    takeOverTerminals: new TakeOverTerminals(workspace),
    pages,
    reports: new Reports(),
    walkthrough: new Walkthrough(workspace),
    comments,
    diffs,
    dashboard,
    evaluation,
    scorecard,
    ballots,
    discussions,
    graphs,
    plans,
    draft,
    amendments,
    notices,
  };

  context.subscriptions.push(
    keys,
    ...Object.values(parts),
    showQueue({ workspace, filter, log, trees }),
    showIdeas(workspace, trees),
    showBacklog(workspace, trees),
    showMemory(workspace, trees),
    serveNotes(workspace),
    showSchedule(workspace, trees),
    showStatus(workspace),
    offerToRaiseBudget(workspace),
    offerToChat(workspace),
    reportProblems(workspace),
    completeYaml(workspace),
    serveChangedFiles(workspace, (uri, text) => comments.findings.show(uri, text)),
    registerCommands({ log, homes, ...parts }, context.extension),
    log,
  );
  shutDown = () => {
    workspace.dispose();
    return homes.close({ handsOver: true });
  };
  await workspace.scan();
  evaluation.resume(workspace.projects);
  const [worked] = workspace.projects.filter((one) => takeNewsOfHandover(one.context, one.id));
  if (worked) scorecard.show(worked);
}

/** Gives up the engine lock. Agents at work carry on, and the next engine adopts them. */
export async function deactivate(): Promise<void> {
  await shutDown?.();
}
