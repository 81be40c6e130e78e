description: Put decisions of lasting value in the project's decision folder
phases:
  record:
    seeded: [leaks]
    role: builder
    brief: |
      The engine has written these decision records, and a gate has turned them back. Make them
      pass, say by formatting them, without changing what they decide. Touch nothing else.
    gates: [leaks, weakened-tests, boundaries, review]
    retry: { to: record, rounds: 3 }
    then: land
