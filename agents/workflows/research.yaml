description: Have specialists research a question about the project
limits: { usd: 8, time: 60m }
phases:
  assign:
    role: chief
    then: investigate
  investigate:
    each: true
    specialists:
      roles: [code-researcher, docs-researcher, dependency-researcher]
      least: 2
      most: 4
    reads: []
    then: conclude
  conclude:
    all: true
    role: chief
    resume: assign
    then: report
