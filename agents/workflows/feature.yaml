description: Design, build, test and document a change
phases:
  build:
    role: builder
    brief: |
      1. Blueprint. Find the code that this touches and the nearest thing like it in the project.
         Before you edit, say in a few lines which files will change, which pattern you will
         follow, and how you will test it. Do not write the blueprint to a file.
      2. Implement it.
      3. Test it: add tests that would fail without the change, and run the checks.
      4. Document it: rewrite whatever the change makes untrue in the docs and comments.
    gates:
      [
        leaks,
        weakened-tests,
        boundaries,
        concept-sweep,
        proof,
        generators,
        build-leaks,
        soft-checks,
        browser,
        jury,
        qa-flows,
        lenses,
        review,
      ]
    retry: { to: build, rounds: 3 }
    then: land
