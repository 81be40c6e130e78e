/**
 * Ballots may be about access, and an ending may name what the sandbox denied. Format 2 set
 * worktrees up outside the sandbox, from the operator's own caches, so each is set up again. It also
 * took any sign-in for a subscription, and swept no transcripts.
 */
export const format3 = `
  ALTER TABLE tasks ADD COLUMN uid TEXT NOT NULL DEFAULT '';
  UPDATE tasks SET uid = lower(hex(randomblob(8)));
  ALTER TABLE tasks ADD COLUMN target TEXT;
  UPDATE worktrees SET setupStamp = NULL;
  UPDATE channels SET state = json_set(state, '$.isSubscription', json('null'));
  UPDATE sessions SET swept = 0 WHERE threadId IS NOT NULL;
`;
