// The instant agent: a shell script for the `command` runner.

/** The shell commands with which an agent hands in its result. */
function answer(output: object): string {
  return `echo '${JSON.stringify({ output, costUsd: 0 })}' > "$MILLWRIGHT_RESULT"`;
}

export function fileOfTask(id: number | "$MILLWRIGHT_TASK"): string {
  return `task-${id}.txt`;
}

/**
 * The builder runs `first`, then adds one file. Sent back, it escalates, so that the task rests and
 * adds nothing more to a count. The reviewer approves.
 */
export function agentScript(first = ""): string {
  return `
    if [ "$MILLWRIGHT_ROLE" = reviewer ]; then
      ${answer({ verdict: "APPROVED", findings: [] })}
    elif [ "$MILLWRIGHT_ROUND" = 1 ]; then
      ${first}
      echo "$MILLWRIGHT_TASK" > "${fileOfTask("$MILLWRIGHT_TASK")}"
      ${answer({ status: "done", summary: "Added a file." })}
    else
      ${answer({ status: "escalate", summary: "It was sent back." })}
    fi
  `;
}
