export const telegramTables = `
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
`;
