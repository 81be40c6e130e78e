// Tells a mistyped command from one that ran and failed, where both exit with the same code.

const UNKNOWN_TO = {
  npm: /^(npm (error|ERR!) Missing script: |Unknown command: )"/m,
  pnpm: /ERR_PNPM_NO_SCRIPT|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\s+Command ".*" not found/,
  yarn: /^(error Command ".*" not found|Usage Error: Couldn't find a script named)/m,
  bun: /^error: Script not found "/m,
  make: /^make: \*\*\* No rule to make target \S+\. +Stop/m,
  python: /^\S*python[\d.]*: No module named /m,
  uv: /^error: Failed to spawn: /m,
  go: /^go \S+: unknown command/m,
  cargo: /^error: no such command: /m,
  maven: /^\[ERROR\] Unknown lifecycle phase "/m,
  gradle: /^Task '.*' not found in root project/m,
};

/** Whether a tool has said that it has no such script, target or command. */
export function namesNothing(output: string): boolean {
  return Object.values(UNKNOWN_TO).some((words) => words.test(output));
}
