export const forgeTables = `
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
`;
