description: Diagnose a fault and fix its cause
phases:
  fix:
    role: builder
    brief: |
      1. Diagnose. Reproduce the fault with a test that fails, and trace it to its cause. If you
         cannot reproduce it, escalate with what you tried.
      2. Fix the cause, not the symptom, with the smallest change that does so. Look for the same
         mistake in the code nearby.
      3. Keep the test, and run the checks. The engine will run your tests on the old code, where
         they must fail. Name the cause in your summary.
    gates:
      [
        leaks,
        weakened-tests,
        boundaries,
        concept-sweep,
        regression-test,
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
    retry: { to: fix, rounds: 3 }
    then: land
