/** Each entry takes the store up one version. A released entry is never edited. */
export const migrations: readonly string[] = [
  `
  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gitDir TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    path TEXT NOT NULL,
    defaultTrunk TEXT NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    verifiedRecipe TEXT,
    batch TEXT,
    intent TEXT
  ) STRICT;

  CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    key TEXT,
    title TEXT NOT NULL,
    workflow TEXT NOT NULL,
    priority INTEGER NOT NULL,
    stream TEXT,
    fixesTrunk INTEGER NOT NULL,
    budgetUsd REAL,
    state TEXT NOT NULL,
    wait TEXT,
    progress TEXT NOT NULL,
    "commit" TEXT,
    createdAtMs INTEGER NOT NULL,
    changedAtMs INTEGER NOT NULL,
    finished INTEGER GENERATED ALWAYS AS (state IN ('done', 'cancelled')),
    swept INTEGER NOT NULL DEFAULT 0,
    UNIQUE (projectId, key)
  ) STRICT;
  CREATE INDEX tasksOpen ON tasks (id) WHERE NOT finished;
  CREATE INDEX tasksOfStream ON tasks (projectId, stream) WHERE stream IS NOT NULL;
  CREATE INDEX tasksFinished ON tasks (projectId, changedAtMs) WHERE finished;
  CREATE INDEX tasksToSweep ON tasks (changedAtMs) WHERE finished AND NOT swept;

  CREATE TABLE contracts (
    taskId INTEGER PRIMARY KEY REFERENCES tasks,
    body TEXT NOT NULL,
    criteria TEXT NOT NULL,
    allow TEXT NOT NULL
  ) STRICT;

  CREATE TABLE dependencies (
    taskId INTEGER NOT NULL REFERENCES tasks,
    afterId INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (taskId, afterId)
  ) STRICT;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    taskId INTEGER REFERENCES tasks,
    atMs INTEGER NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX eventsOfTask ON events (taskId);

  CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    taskId INTEGER NOT NULL REFERENCES tasks,
    round INTEGER NOT NULL,
    "from" TEXT NOT NULL,
    text TEXT NOT NULL,
    heard INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX messagesOfTask ON messages (taskId);

  CREATE TABLE gateResults (
    id INTEGER PRIMARY KEY,
    taskId INTEGER NOT NULL REFERENCES tasks,
    round INTEGER NOT NULL,
    gate TEXT NOT NULL,
    outcome TEXT NOT NULL,
    summary TEXT NOT NULL,
    candidate TEXT NOT NULL,
    memoryKey TEXT
  ) STRICT;
  CREATE INDEX gateResultsOfTask ON gateResults (taskId);

  CREATE TABLE ballots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    colour TEXT NOT NULL,
    question TEXT NOT NULL,
    options TEXT NOT NULL,
    open INTEGER NOT NULL DEFAULT 1,
    answer TEXT
  ) STRICT;
  CREATE INDEX ballotsOpen ON ballots (task) WHERE open;

  CREATE TABLE worktrees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    pool TEXT NOT NULL,
    gitDir TEXT,
    setupStamp TEXT,
    kept TEXT NOT NULL DEFAULT '[]',
    lease TEXT
  ) STRICT;

  CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    projectId INTEGER NOT NULL REFERENCES projects,
    taskId INTEGER REFERENCES tasks,
    attempt INTEGER NOT NULL,
    round INTEGER NOT NULL,
    worktreeId INTEGER NOT NULL,
    activity TEXT NOT NULL,
    role TEXT,
    edits INTEGER NOT NULL,
    channel TEXT,
    model TEXT,
    lineage TEXT,
    routing TEXT,
    account TEXT,
    billing TEXT,
    price TEXT,
    reservedUsd REAL,
    costUsd REAL,
    assumedUsd REAL,
    isEstimate INTEGER NOT NULL DEFAULT 0,
    isAccepted INTEGER NOT NULL DEFAULT 0,
    tokens TEXT,
    outcome TEXT,
    startedAtMs INTEGER NOT NULL,
    endedAtMs INTEGER,
    swept INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX sessionsOfTask ON sessions (taskId);
  CREATE INDEX sessionsByEnd ON sessions (endedAtMs);
  CREATE INDEX sessionsOfChannel ON sessions (channel, startedAtMs);
  CREATE INDEX sessionsToSweep ON sessions (endedAtMs) WHERE NOT swept;

  CREATE TABLE channels (name TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT;

  CREATE TABLE checkRuns (
    id INTEGER PRIMARY KEY,
    projectId INTEGER NOT NULL REFERENCES projects,
    purpose TEXT,
    subject TEXT NOT NULL,
    failure TEXT,
    flaky INTEGER NOT NULL DEFAULT 0,
    atMs INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX checkRunsBySubject ON checkRuns (projectId, subject);
  CREATE INDEX checkRunsByPurpose ON checkRuns (projectId, purpose);
  `,
];
