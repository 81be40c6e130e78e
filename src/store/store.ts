import { Ballots } from "./ballots";
import { Channels } from "./channels";
import { CheckRuns } from "./check-runs";
import type { Database } from "./database";
import { Events } from "./events";
import { GateResults } from "./gate-results";
import { History } from "./history";
import { Ledger } from "./ledger";
import { Messages } from "./messages";
import { Projects } from "./projects";
import { Sessions } from "./sessions";
import { Tasks } from "./tasks";
import { Worktrees } from "./worktrees";

export type Store = {
  transaction<T>(work: () => T): T;
  read<T>(work: () => T): T;
  /** Goes up whenever this process changes the store. */
  revision(): number;
  ballots: Ballots;
  channels: Channels;
  checkRuns: CheckRuns;
  events: Events;
  gateResults: GateResults;
  history: History;
  ledger: Ledger;
  messages: Messages;
  projects: Projects;
  sessions: Sessions;
  tasks: Tasks;
  worktrees: Worktrees;
};

export function storeOver(database: Database): Store {
  return {
    transaction: (work) => database.transaction(work),
    read: (work) => database.read(work),
    revision: () => database.revision,
    ballots: new Ballots(database),
    channels: new Channels(database),
    checkRuns: new CheckRuns(database),
    events: new Events(database),
    gateResults: new GateResults(database),
    history: new History(database),
    ledger: new Ledger(database),
    messages: new Messages(database),
    projects: new Projects(database),
    sessions: new Sessions(database),
    tasks: new Tasks(database),
    worktrees: new Worktrees(database),
  };
}
