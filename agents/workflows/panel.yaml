description: Put a problem to several models, and pick one approach
phases:
  frame:
    role: convener
    context: [ledger]
    then: propose
  propose:
    role: proposer
    models: 5
    lineages: 3
    context: [ledger]
    then: weigh
  weigh:
    role: picker
    resume: frame
    brief: |
      Your `outcome` is `decided`, unless the proposals differ in ways that each could learn from and
      no one is clearly best. Then it is `second-round`, and each proposer revises once.
    then: { decided: record-decision, second-round: revise }
  revise:
    role: proposer
    resume: propose
    reads: [frame, propose]
    models: 5
    brief: |
      This is the second round. You now see the other proposals. Revise your own, and stay committed to
      one approach. Under `took`, name what you took and from which.
    then: pick
  pick:
    role: picker
    resume: frame
    reads: [revise]
    then: record-decision
