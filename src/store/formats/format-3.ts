/**
 * Ballots may be about access, and an ending may name what the sandbox denied. Format 2 set
 * worktrees up outside the sandbox, from the operator's own caches, so each is set up again.
 */
export const format3 = `
  UPDATE worktrees SET setupStamp = NULL;
`;
