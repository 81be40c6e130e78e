import { Backlog } from "./backlog";
import { Ballots } from "./ballots";
import { Channels } from "./channels";
import { Chat } from "./chat";
import { CheckRuns } from "./check-runs";
import { Conclusions } from "./conclusions";
import type { Database } from "./database";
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
import { DuePages } from "./due-pages";
import { Projects } from "./projects";
import { PullRequests } from "./pull-requests";
import { RemoteRuns } from "./remote-runs";
import { unreadableRows } from "./row-memo";
import { Rulings } from "./rulings";
import { Sessions } from "./sessions";
import { Suggestions } from "./suggestions";
import { Tasks } from "./tasks";
import { Times } from "./times";
import { Worktrees } from "./worktrees";

export type Store = {
  transaction<T>(work: () => T): T;
  read<T>(work: () => T): T;
  /** Goes up whenever this process changes the store. */
  revision(): number;
  /** Says what is wrong with each row that the lists of open things have had to leave out. */
  unreadableRows(): string[];
  backlog: Backlog;
  ballots: Ballots;
  channels: Channels;
  chat: Chat;
  checkRuns: CheckRuns;
  conclusions: Conclusions;
  events: Events;
  footprints: Footprints;
  forgeWatches: ForgeWatches;
  gateResults: GateResults;
  history: History;
  issues: Issues;
  jobs: Jobs;
  ledger: Ledger;
  messages: Messages;
  notes: Notes;
  outcomes: Outcomes;
  duePages: DuePages;
  projects: Projects;
  pullRequests: PullRequests;
  remoteRuns: RemoteRuns;
  rulings: Rulings;
  sessions: Sessions;
  suggestions: Suggestions;
  tasks: Tasks;
  times: Times;
  worktrees: Worktrees;
};

export function storeOver(database: Database): Store {
  return {
    transaction: (work) => database.transaction(work),
    read: (work) => database.read(work),
    revision: () => database.revision,
    unreadableRows: () => unreadableRows(database),
    backlog: new Backlog(database),
    ballots: new Ballots(database),
    channels: new Channels(database),
    chat: new Chat(database),
    checkRuns: new CheckRuns(database),
    conclusions: new Conclusions(database),
    events: new Events(database),
    footprints: new Footprints(database),
    forgeWatches: new ForgeWatches(database),
    gateResults: new GateResults(database),
    history: new History(database),
    issues: new Issues(database),
    jobs: new Jobs(database),
    ledger: new Ledger(database),
    messages: new Messages(database),
    notes: new Notes(database),
    outcomes: new Outcomes(database),
    duePages: new DuePages(database),
    projects: new Projects(database),
    pullRequests: new PullRequests(database),
    remoteRuns: new RemoteRuns(database),
    rulings: new Rulings(database),
    sessions: new Sessions(database),
    suggestions: new Suggestions(database),
    tasks: new Tasks(database),
    times: new Times(database),
    worktrees: new Worktrees(database),
  };
}
