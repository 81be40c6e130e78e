// The instant agent: a shell script for the `command` runner.

/** The shell commands with which an agent hands in its result. */
function answer(output: object): string {
  return `echo '${JSON.stringify({ output, costUsd: 0 })}' > "$MILLWRIGHT_RESULT"`;
}

export function fileOfTask(id: number | "$MILLWRIGHT_TASK"): string {
  return `task-${id}.txt`;
}

/** Shell commands for the builder: what it runs before anything else, and its edit. */
export type Builder = { first?: string; edit?: string };

const ADD_A_FILE = `echo "$MILLWRIGHT_TASK" > "${fileOfTask("$MILLWRIGHT_TASK")}"`;

/** Sent back, the builder escalates, so that the task rests and adds nothing more to a count. The reviewer approves. */
export function agentScript({ first = "", edit = ADD_A_FILE }: Builder = {}): string {
  return `
    if [ "$MILLWRIGHT_ROLE" = reviewer ]; then
      ${answer({ verdict: "APPROVED", findings: [] })}
    elif [ "$MILLWRIGHT_ROUND" = 1 ]; then
      ${first}
      ${edit}
      ${answer({ status: "done", summary: "Made the edit." })}
    else
      ${answer({ status: "escalate", summary: "It was sent back." })}
    fi
  `;
}
