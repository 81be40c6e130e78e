export const format1 = `
  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gitDir TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    path TEXT NOT NULL,
    defaultTrunk TEXT NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    verifiedRecipe TEXT,
    batch TEXT,
    intent TEXT,
    papersFault TEXT,
    lookedAtMs INTEGER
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
    undoes INTEGER REFERENCES tasks,
    parent INTEGER REFERENCES tasks,
    generation INTEGER NOT NULL DEFAULT 0,
    isLeashed INTEGER NOT NULL DEFAULT 0,
    isAdvisory INTEGER NOT NULL DEFAULT 0,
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
  CREATE INDEX tasksUndoing ON tasks (undoes) WHERE undoes IS NOT NULL;
  CREATE INDEX tasksOfParent ON tasks (parent) WHERE parent IS NOT NULL;
  CREATE INDEX tasksLeashed ON tasks (changedAtMs) WHERE isLeashed;
  CREATE INDEX tasksToSweep ON tasks (changedAtMs) WHERE finished AND NOT swept;

  CREATE TABLE contracts (
    taskId INTEGER NOT NULL REFERENCES tasks,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    criteria TEXT NOT NULL,
    allow TEXT NOT NULL,
    PRIMARY KEY (taskId, version)
  ) STRICT;

  CREATE TABLE dependencies (
    taskId INTEGER NOT NULL REFERENCES tasks,
    afterId INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (taskId, afterId)
  ) STRICT;
  CREATE INDEX dependents ON dependencies (afterId);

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
    memoryKey TEXT,
    notes TEXT NOT NULL,
    facts TEXT NOT NULL
  ) STRICT;
  CREATE INDEX gateResultsOfTask ON gateResults (taskId);

  CREATE TABLE conclusions (
    id INTEGER PRIMARY KEY,
    taskId INTEGER NOT NULL REFERENCES tasks,
    phase TEXT NOT NULL,
    round INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    seat TEXT,
    model TEXT,
    modelName TEXT,
    lineage TEXT,
    threadId TEXT,
    output TEXT NOT NULL
  ) STRICT;
  CREATE INDEX conclusionsOfTask ON conclusions (taskId);

  CREATE TABLE footprints (
    taskId INTEGER PRIMARY KEY REFERENCES tasks,
    paths TEXT NOT NULL,
    linesAdded INTEGER NOT NULL,
    linesRemoved INTEGER NOT NULL,
    treeBefore TEXT NOT NULL,
    treeAfter TEXT NOT NULL
  ) STRICT;

  CREATE TABLE ballots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    stream TEXT,
    topic TEXT NOT NULL,
    colour TEXT NOT NULL,
    question TEXT NOT NULL,
    options TEXT NOT NULL,
    facts TEXT NOT NULL,
    advice TEXT NOT NULL,
    isLasting INTEGER NOT NULL,
    state TEXT NOT NULL,
    answer TEXT,
    reason TEXT,
    openedAtMs INTEGER NOT NULL,
    closesAtMs INTEGER,
    closedAtMs INTEGER,
    recordedBy INTEGER REFERENCES tasks
  ) STRICT;
  CREATE INDEX ballotsOpen ON ballots (projectId) WHERE state = 'open';
  CREATE INDEX ballotsByAge ON ballots (projectId, openedAtMs);

  CREATE TABLE ballotTasks (
    ballotId INTEGER NOT NULL REFERENCES ballots,
    taskId INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (ballotId, taskId)
  ) STRICT;
  CREATE INDEX ballotsOfTask ON ballotTasks (taskId);

  CREATE TABLE rulings (
    projectId INTEGER NOT NULL REFERENCES projects,
    key TEXT NOT NULL,
    ballotId INTEGER NOT NULL REFERENCES ballots,
    isAllowed INTEGER NOT NULL,
    PRIMARY KEY (projectId, key)
  ) STRICT;

  CREATE TABLE backlog (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    detail TEXT NOT NULL,
    fromTask INTEGER REFERENCES tasks,
    state TEXT NOT NULL,
    queuedAs INTEGER REFERENCES tasks,
    atMs INTEGER NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0,
    target TEXT NOT NULL DEFAULT 'project',
    validations INTEGER NOT NULL DEFAULT 0,
    validatedBy INTEGER REFERENCES tasks,
    notBeforeMs INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX backlogOpen ON backlog (projectId, text) WHERE state = 'open';

  CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    path TEXT NOT NULL,
    text TEXT,
    proof TEXT,
    byTask INTEGER REFERENCES tasks,
    isLatest INTEGER NOT NULL,
    atMs INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX notesOfPath ON notes (projectId, path);

  CREATE TABLE jobs (name TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT;

  CREATE TABLE papers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    kind TEXT NOT NULL,
    subject INTEGER NOT NULL,
    UNIQUE (projectId, kind, subject) ON CONFLICT REPLACE
  ) STRICT;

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
    modelName TEXT,
    lineage TEXT,
    threadId TEXT,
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
    tests INTEGER,
    atMs INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX checkRunsBySubject ON checkRuns (projectId, subject);
  CREATE INDEX checkRunsByPurpose ON checkRuns (projectId, purpose);
  `;
