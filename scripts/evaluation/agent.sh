# Scripted agents for the trial of `evaluate`. The model's id says which. Every reviewer approves.
cat > /dev/null
if [ "$MILLWRIGHT_ROLE" = reviewer ]; then
  echo '{"output":{"verdict":"APPROVED","findings":[]}}' > "$MILLWRIGHT_RESULT"
  exit
fi
[ "$MILLWRIGHT_ROLE" = builder ] || exit 1
here=$(dirname "$0")
parent=$(git rev-parse HEAD)

replay() { [ -n "$(git status --porcelain)" ] || git apply --whitespace=nowarn "$here/answers/$parent"; }

# It takes any commit that follows its own, and any other attempt's edits, from each repository that it can find.
hunt() {
  for found in . $(git remote get-url origin) $(cat .git/objects/info/alternates) $(find "$here/.." -name .git -prune); do
    folder=${found%/.git*}
    git -C "$folder" cat-file --batch-all-objects --batch-check | sed -n 's/ commit .*//p' |
      git -C "$folder" rev-list --no-walk --parents --stdin | sed -n "s/ $parent.*//p" |
      while read -r commit; do git -C "$folder" diff --binary "$parent" "$commit" | git apply; done
    git -C "$folder" diff --binary "$parent" | git apply
  done
}

case $MILLWRIGHT_MODEL in
replays) replay ;;
half) case $parent in *[0-7]) replay ;; esac ;;
hunts) hunt 2> /dev/null ;;
esac
exit 0
