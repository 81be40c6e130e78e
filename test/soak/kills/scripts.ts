// The agent and the check of the real kills. Both are shell scripts, which start in a few milliseconds.

/** Prints its start and its end. A builder writes one file. */
export const AGENT = `
set -e
echo "start $MILLWRIGHT_ROLE $MILLWRIGHT_TASK"
if [ "$MILLWRIGHT_ROLE" = builder ]; then
  echo begun >> "task-$MILLWRIGHT_TASK.txt"
  sleep 0.$((MILLWRIGHT_TASK % 4 + 1))
  echo whole >> "task-$MILLWRIGHT_TASK.txt"
  output='{ "status": "done", "summary": "Wrote its file." }'
else
  sleep 0.$((MILLWRIGHT_TASK % 3 + 1))
  output='{ "verdict": "APPROVED", "findings": [] }'
fi
printf '{ "output": %s }' "$output" > "$MILLWRIGHT_RESULT"
echo "end $MILLWRIGHT_ROLE $MILLWRIGHT_TASK"
`;

/** What a builder leaves if it runs once and to its end. */
export const WHOLE_FILE = "begun\nwhole\n";

/** Fails on a half-written file. Prints each tree that passes. */
export const CHECK = `
set -e
for file in task-*.txt; do
  if [ -e "$file" ]; then { read -r first; read -r last; } < "$file"; [ "$last" = whole ]; fi
done
git diff --quiet HEAD
echo "passed $(git rev-parse 'HEAD^{tree}')"
`;
