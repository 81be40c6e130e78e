export const format2 = `
  CREATE TABLE pullRequests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    taskId INTEGER NOT NULL REFERENCES tasks,
    isOver INTEGER NOT NULL DEFAULT 0,
    lookAtMs INTEGER NOT NULL DEFAULT 0,
    nudges INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL
  ) STRICT;
  CREATE INDEX pullRequestsOfTask ON pullRequests (taskId);
  CREATE INDEX pullRequestsLive ON pullRequests (projectId) WHERE NOT isOver;

  CREATE TABLE issues (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects,
    taskId INTEGER UNIQUE REFERENCES tasks,
    ideaId INTEGER UNIQUE REFERENCES backlog,
    repository TEXT,
    number INTEGER,
    url TEXT,
    marker TEXT,
    triedAtMs INTEGER,
    UNIQUE (projectId, repository, number)
  ) STRICT;
  CREATE INDEX issuesToFile ON issues (projectId) WHERE number IS NULL;

  CREATE TABLE forgeWatches (
    projectId INTEGER PRIMARY KEY REFERENCES projects,
    state TEXT NOT NULL
  ) STRICT;

  CREATE TABLE chatLink (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    bot TEXT,
    code TEXT,
    user TEXT,
    projectId INTEGER REFERENCES projects,
    aliases TEXT NOT NULL DEFAULT '[]',
    newsSinceMs INTEGER NOT NULL DEFAULT 0,
    trouble TEXT
  ) STRICT;
  INSERT INTO chatLink (id) VALUES (1);

  CREATE TABLE chatMarks (
    key TEXT PRIMARY KEY,
    atMs INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE chatCards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    hasHeading INTEGER NOT NULL,
    buttons TEXT NOT NULL,
    about TEXT NOT NULL,
    isSilent INTEGER NOT NULL,
    replyTo INTEGER,
    messageId INTEGER,
    version INTEGER NOT NULL DEFAULT 1,
    sentVersion INTEGER NOT NULL DEFAULT 0,
    atMs INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX chatCardsDue ON chatCards (id) WHERE version > sentVersion;
  CREATE INDEX chatCardsInChat ON chatCards (messageId);

  CREATE TABLE chatDeliveries (
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    taskId INTEGER NOT NULL REFERENCES tasks,
    cardId INTEGER NOT NULL REFERENCES chatCards ON DELETE CASCADE,
    sessionId INTEGER,
    afterSession INTEGER NOT NULL,
    stage TEXT NOT NULL,
    atMs INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE suggestions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    taskId INTEGER NOT NULL REFERENCES tasks,
    text TEXT NOT NULL,
    flow TEXT,
    state TEXT NOT NULL
  ) STRICT;
  CREATE INDEX suggestionsOfTask ON suggestions (taskId);

  CREATE TABLE remoteRuns (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    projectId INTEGER NOT NULL REFERENCES projects,
    remote TEXT NOT NULL,
    parcel TEXT,
    staysHere INTEGER NOT NULL DEFAULT 0,
    sessionId INTEGER UNIQUE REFERENCES sessions,
    worker TEXT,
    checked TEXT,
    awaited TEXT NOT NULL DEFAULT '[]',
    createdAtMs INTEGER NOT NULL
  ) STRICT;
`;
