import type { Ballots } from "../ballots/ballots";
import type { Comments } from "../comments/comments";
import type { Dashboard } from "../dashboard/dashboard";
import type { Amendments } from "../documents/amendments";
import type { Draft } from "../documents/draft";
import type { Pages } from "../documents/pages";
import type { Plans } from "../documents/plans";
import type { Homes } from "../homes";
import type { Log } from "../log";
import type { Notices } from "../notices";
import type { Proceedings } from "../proceedings/proceedings";
import type { QueueFilter } from "../queue/filter";
import type { ScorecardTab } from "../scorecard/scorecard";
import type { TakeOverTerminals } from "../terminals/take-over";
import type { Terminals } from "../terminals/sessions";
import type { Graphs } from "../workflow/graphs";
import type { Workspace } from "../workspace";

/** The parts of the extension that commands work with. */
export type Door = {
  log: Log;
  homes: Homes;
  workspace: Workspace;
  filter: QueueFilter;
  terminals: Terminals;
  takeOverTerminals: TakeOverTerminals;
  pages: Pages;
  comments: Comments;
  dashboard: Dashboard;
  scorecard: ScorecardTab;
  ballots: Ballots;
  proceedings: Proceedings;
  graphs: Graphs;
  plans: Plans;
  draft: Draft;
  amendments: Amendments;
  notices: Notices;
};
