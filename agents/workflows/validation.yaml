description: Check a proposal against today's code
advisory: true
phases:
  weigh:
    role: validator
    context: [ledger, memory]
    then: { approve: queue-idea, reject: drop-idea, defer: report }
