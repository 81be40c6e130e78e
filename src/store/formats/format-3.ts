const PARTS = {
  origin: "firstPhase role given item afterRound standsFor aboutTask aboutIdea",
  counters: "failedRounds freeRounds failures delays visits tooLittleUsd",
  build: "seed work candidate losses report builtBy builtAs installed failedInstalls",
};

/** Moves fields out of `progress` into a new column. A damaged row is skipped, so it fails alone. */
function splitOff([column, fields]: [string, string]): string {
  const paths = fields.replaceAll(/\w+/g, (field) => `'$.${field}'`).replaceAll(" ", ", ");
  return `ALTER TABLE tasks ADD COLUMN ${column} TEXT NOT NULL DEFAULT '{}';
    UPDATE tasks SET progress = json_remove(progress, ${paths}), ${column} = (
      SELECT json_group_object(field.key, progress -> fullkey)
      FROM json_each(progress) AS field WHERE fullkey IN (${paths})
    ) WHERE json_valid(progress);`;
}

/**
 * Homes, projects, tasks and sessions have ids. A task's is derived, so that a restored copy of an
 * older store gets the ids that commits have carried since. A session's is the name that its folder
 * already has, where its supervisor may still be writing.
 *
 * Ballots may be about access, and an ending may name what the sandbox denied. Format 2 set
 * worktrees up outside the sandbox, from the operator's own caches, so each is set up again. It also
 * took any sign-in for a subscription, and swept no transcripts.
 *
 * A task's progress is split into four columns, and some tables and fields are renamed.
 */
export const format3 = `
  CREATE TABLE home (uid TEXT NOT NULL) STRICT;
  INSERT INTO home VALUES (lower(hex(randomblob(8))));
  ALTER TABLE projects ADD COLUMN uid TEXT NOT NULL DEFAULT '';
  UPDATE projects SET uid = lower(hex(randomblob(8)));
  ALTER TABLE projects ADD COLUMN folder TEXT;
  ALTER TABLE projects ADD COLUMN origins TEXT;
  ALTER TABLE projects ADD COLUMN pagesFolder TEXT;
  ALTER TABLE projects ADD COLUMN reconciledStamp TEXT;
  ALTER TABLE sessions ADD COLUMN uid TEXT NOT NULL DEFAULT '';
  UPDATE sessions SET uid = CAST(id AS TEXT);
  ALTER TABLE tasks ADD COLUMN uid TEXT NOT NULL DEFAULT '';
  UPDATE tasks SET uid = printf('%012x%04x', createdAtMs, id);
  ALTER TABLE tasks ADD COLUMN target TEXT;
  UPDATE ballots SET options = replace(options, '"Its work is kept."', '"A retry can take it up again."')
    WHERE state = 'open';
  UPDATE worktrees SET setupStamp = NULL;
  UPDATE channels SET state = json_set(state, '$.isSubscription', json('null'));
  UPDATE sessions SET swept = 0 WHERE threadId IS NOT NULL;
  ALTER TABLE checkRuns ADD COLUMN testsMs REAL;
  ALTER TABLE checkRuns ADD COLUMN printed TEXT;
  ALTER TABLE projects ADD COLUMN routes TEXT;
  CREATE TABLE evaluations (
    id INTEGER PRIMARY KEY REFERENCES projects, state TEXT NOT NULL, activity TEXT NOT NULL, run TEXT NOT NULL
  ) STRICT;
  CREATE TABLE evaluationResults (
    projectId INTEGER NOT NULL REFERENCES projects, key TEXT NOT NULL, result TEXT NOT NULL, patch TEXT NOT NULL,
    PRIMARY KEY (projectId, key)
  ) STRICT;
  ALTER TABLE papers RENAME TO duePages;
  ALTER TABLE projects RENAME COLUMN papersFault TO workBranchFault;
  ALTER TABLE projects RENAME COLUMN verifiedRecipe TO verifiedSetup;
  ALTER TABLE remoteRuns RENAME COLUMN parcel TO pushed;
  ALTER TABLE chatLink RENAME COLUMN trouble TO obstacle;
  DROP INDEX tasksLeashed;
  ALTER TABLE tasks RENAME COLUMN isLeashed TO isSelfFiled;
  CREATE INDEX tasksSelfFiled ON tasks (changedAtMs) WHERE isSelfFiled;
  CREATE INDEX tasksListed ON tasks (projectId, changedAtMs) WHERE finished AND NOT isAdvisory;
  CREATE INDEX gateResultsOfRound ON gateResults (taskId, round, outcome);
  UPDATE tasks SET progress = json_remove(
    json_set(progress, '$.failures', progress -> '$.setbacks'), '$.setbacks'
  ) WHERE json_valid(progress);
  ${Object.entries(PARTS).map(splitOff).join("\n")}
`;
