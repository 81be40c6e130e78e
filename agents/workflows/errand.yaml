description: Have one agent look into something and report, changing nothing
phases:
  look:
    role: reporter
    brief: Nothing that you edit will land. Your summary is the report.
    then: report
