export const workersTables = `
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
