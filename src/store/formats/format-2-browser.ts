export const browserTables = `
  CREATE TABLE suggestions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    taskId INTEGER NOT NULL REFERENCES tasks,
    text TEXT NOT NULL,
    flow TEXT,
    state TEXT NOT NULL
  ) STRICT;
  CREATE INDEX suggestionsOfTask ON suggestions (taskId);
  `;
