description: Talk an idea through with the strongest model, then plan it
phases:
  talk:
    role: interviewer
    resume: talk
    context: [ledger]
    visits: 30
    then: listen
  listen:
    listen: It has replied, and waits for you.
    then: { reply: talk, specify: plan }
  plan:
    role: planner
    resume: talk
    context: [ledger]
    visits: 10
    then: approve
  approve:
    ask: File this plan? You can edit it first, or say what to change.
    then: { approve: file-tasks, reply: plan, reject: cancel }
