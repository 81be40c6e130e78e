description: Have specialists look for faults in part of the project
limits: { usd: 8, time: 60m }
phases:
  assign:
    role: chief
    then: investigate
  investigate:
    each: true
    specialists:
      roles: [test-auditor, edge-case-hunter, security-auditor]
      least: 2
      most: 4
    reads: []
    then: conclude
  conclude:
    all: true
    role: chief
    resume: assign
    then: report
