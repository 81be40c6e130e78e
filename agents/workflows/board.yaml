description: Hear the case against a decision that you are about to make
phases:
  argue:
    role: director
    context: [ledger]
    lineages: 2
    seats:
      contrarian: Assume that the decision is wrong, and find the reason that everyone has missed.
      long-term: Look back from three years on. What did it lock in, and what did it cost to keep?
      user: Speak for the people who use the product and never see its code.
      operations: You are woken when it breaks. How does it fail, and how would anyone know?
    then: report
