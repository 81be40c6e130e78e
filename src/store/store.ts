import { Backlog } from "./backlog";
import { Ballots, Rulings } from "./ballots";
import { Channels } from "./channels";
import { Chat } from "./chat";
import { CheckRuns } from "./check-runs";
import { Conclusions } from "./conclusions";
import type { Database } from "./database";
import { DuePages } from "./due-pages";
import { Evaluations } from "./evaluations";
import { Events } from "./events";
import { Footprints } from "./footprints";
import { ForgeWatches } from "./forge-watches";
import { GateResults } from "./gate-results";
import { History } from "./history";
import { Issues } from "./issues";
import { Jobs } from "./jobs";
import { Ledger } from "./ledger";
import { Messages } from "./messages";
import { Notes } from "./notes";
import { Outcomes } from "./outcomes";
import { Projects } from "./projects";
import { PullRequests } from "./pull-requests";
import { RemoteRuns } from "./remote-runs";
import { unreadableRows } from "./row-memo";
import { Sessions } from "./sessions";
import { Suggestions } from "./suggestions";
import { Tasks } from "./tasks";
import { Times } from "./times";
import { Worktrees } from "./worktrees";

const tables = {
  backlog: Backlog,
  ballots: Ballots,
  channels: Channels,
  chat: Chat,
  checkRuns: CheckRuns,
  conclusions: Conclusions,
  evaluations: Evaluations,
  events: Events,
  footprints: Footprints,
  forgeWatches: ForgeWatches,
  gateResults: GateResults,
  history: History,
  issues: Issues,
  jobs: Jobs,
  ledger: Ledger,
  messages: Messages,
  notes: Notes,
  outcomes: Outcomes,
  duePages: DuePages,
  projects: Projects,
  pullRequests: PullRequests,
  remoteRuns: RemoteRuns,
  rulings: Rulings,
  sessions: Sessions,
  suggestions: Suggestions,
  tasks: Tasks,
  times: Times,
  worktrees: Worktrees,
};

type Tables = { [Name in keyof typeof tables]: InstanceType<(typeof tables)[Name]> };

export type Store = Tables & {
  transaction<T>(work: () => T): T;
  read<T>(work: () => T): T;
  isOpen(): boolean;
  /** Goes up whenever this process changes the store. */
  revision(): number;
  /** Says what is wrong with each row that the lists of open things have had to leave out. */
  unreadableRows(): string[];
};

export function storeOver(database: Database): Store {
  const opened = Object.entries(tables).map(([name, Table]) => [name, new Table(database)]);
  return {
    transaction: (work) => database.transaction(work),
    read: (work) => database.read(work),
    isOpen: () => database.isOpen,
    revision: () => database.revision,
    unreadableRows: () => unreadableRows(database),
    ...(Object.fromEntries(opened) as Tables),
  };
}
