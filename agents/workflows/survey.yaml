description: Survey folders or projects, and list where they contradict each other
phases:
  survey:
    each: true
    role: surveyor
    then: reconcile
  reconcile:
    all: true
    role: reconciler
    then: report
