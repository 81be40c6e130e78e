/**
 * Ballots may be about access, and an ending may name what the sandbox denied. Format 2 set
 * worktrees up outside the sandbox, from the operator's own caches, so each is set up again. It also
 * took any sign-in for a subscription, and swept no transcripts.
 */
export const format3 = `
  UPDATE worktrees SET setupStamp = NULL;
  UPDATE channels SET state = json_set(state, '$.isSubscription', json('null'));
  UPDATE sessions SET swept = 0 WHERE threadId IS NOT NULL;
`;
