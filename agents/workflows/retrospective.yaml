description: Look back on a landed task, and propose what would make the next one cheaper
advisory: true
phases:
  reflect:
    role: retrospector
    context: [memory, ideas, story]
    then: learn
