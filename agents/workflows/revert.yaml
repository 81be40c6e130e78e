description: Take back a change that has landed
phases:
  revert:
    seeded: []
    role: builder
    brief: |
      The engine has reverted a commit, and the revert conflicts with later work or fails a check.
      Finish it: nothing of that commit may remain, and everything that landed since must keep
      working. If later work cannot stand without it, escalate and say which.
    gates:
      [
        leaks,
        weakened-tests,
        boundaries,
        generators,
        build-leaks,
        soft-checks,
        browser,
        jury,
        review,
      ]
    retry: { to: revert, rounds: 3 }
    then: land
