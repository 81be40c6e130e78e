# The soak's agent. It does what the plan in its prompt says, and prints what it reports as spent.
set -e
read -r _ kind part <<END
$(grep -o 'soak-plan [a-z]* [0-9]*' | head -n 1)
END
echo "began $MILLWRIGHT_TASK"
case "$MILLWRIGHT_ROUND" in 1) first="$kind" ;; *) first=no ;; esac

build() {
  sign=+
  if [ "$first" = failing ]; then sign=-; fi
  {
    seq -f '// Note %g.' $((part % 5 + MILLWRIGHT_ROUND))
    echo "exports.price = (cents) => cents $sign $((part + 1));"
  } > "src/part-$part.js"
  cat > "test/part-$part.test.js" <<END
const assert = require("node:assert");
const { test } = require("node:test");
const { price } = require("../src/part-$part.js");

test("prices part $part", () => {
  assert.equal(price(1000), $((part + 1001)));
});
END
  if [ "$kind" = voted ]; then sed -i "1s/.*/name: CI $part/" .github/workflows/ci.yml; fi
  if [ "$first" = conflicting ]; then
    echo "- Part $part is added." >> CHANGES.md
    # The user commits a line in the same place meanwhile.
    sleep 2
  elif [ "$kind" = conflicting ]; then
    sed -i '/^[<=>|]\{7\}/d' CHANGES.md
  fi
  if [ "$kind" = cancelled ]; then sleep 600; fi
}

case "$MILLWRIGHT_ROLE" in
  builder)
    build
    output='{ "status": "done", "summary": "Adds a part." }'
    ;;
  reviewer)
    output='{ "verdict": "APPROVED", "findings": [] }'
    if [ "$first" = revised ]; then
      finding='{ "path": "src/part-'$part'.js", "line": 1, "problem": "Add a note." }'
      output='{ "verdict": "REVISE", "findings": ['$finding'] }'
    fi
    ;;
  *) output='{ "summary": "Nothing to learn.", "notes": [], "proposals": [] }' ;;
esac

# From $0.011 to $0.019, so that an hour stays inside the default daily budget.
usd=0.01$(((MILLWRIGHT_TASK + ${#MILLWRIGHT_ROLE}) % 9 + 1))
tokens=$((MILLWRIGHT_TASK % 1000 + 100))
printf '{ "output": %s, "costUsd": %s, "tokens": { "output": %s } }' \
  "$output" "$usd" "$tokens" > "$MILLWRIGHT_RESULT"
echo "spent $MILLWRIGHT_TASK $usd $tokens"
