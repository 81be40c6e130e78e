description: Turn a description into a plan of tasks for your approval
phases:
  plan:
    role: planner
    resume: plan
    context: [ledger]
    visits: 10
    then: approve
  approve:
    ask: File this plan? You can edit it first, or say what to change.
    then: { approve: file-tasks, reply: plan, reject: cancel }
