import type { Ballots } from "../ballots/ballots";
import type { Comments } from "../comments/comments";
import type { Dashboard } from "../dashboard/dashboard";
import type { DiscussionTabs } from "../discussion/tabs";
import type { Diffs } from "../documents/diffs";
import type { Draft } from "../documents/draft";
import type { Amendments, Plans } from "../documents/edits";
import type { Reports } from "../documents/reports";
import type { EvaluationTab } from "../evaluation/tab";
import type { QueueFilter } from "../queue/filter";
import type { ScorecardTab } from "../scorecard/scorecard";
import type { Homes } from "../state/homes";
import type { WindowContext } from "../state/workspace";
import type { TaskPages } from "../task/pages";
import type { Terminals } from "../terminals/sessions";
import type { TakeOverTerminals } from "../terminals/take-over";
import type { Trees } from "../trees/trees";
import type { Notices } from "../views/notices";
import type { Walkthrough } from "../views/walkthrough";
import type { Graphs } from "../workflow/graphs";

type Parts = {
  homes: Homes;
  filter: QueueFilter;
  trees: Trees;
  terminals: Terminals;
  takeOverTerminals: TakeOverTerminals;
  pages: TaskPages;
  reports: Reports;
  comments: Comments;
  diffs: Diffs;
  dashboard: Dashboard;
  evaluation: EvaluationTab;
  scorecard: ScorecardTab;
  ballots: Ballots;
  discussions: DiscussionTabs;
  graphs: Graphs;
  plans: Plans;
  draft: Draft;
  amendments: Amendments;
  notices: Notices;
  walkthrough: Walkthrough;
};

/** The workspace, the log and the named parts. */
export type Uses<Name extends keyof Parts> = WindowContext & Pick<Parts, Name>;

/** Only the table of commands has them all. */
export type Services = WindowContext & Parts;
