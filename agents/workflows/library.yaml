description: File the notes in the inbox in the project's memory
phases:
  file:
    role: librarian
    context: [memory, inbox]
    then: learn
