// Persists what set-up writes to the home folder. On Linux the sandbox discards those writes, but many tools
// install there, as into `~/.nuget` or `~/.gem`. So they are saved in the cache and linked in for later
// commands.
import { join } from "node:path";
import { quote } from "shell-quote";

/** Folders that the sandbox mounts in the home are on another device, and so are never copied. */
const KEEP = String.raw`cd && test "$(stat -fc %T .)" = tmpfs || exit 0
files() { find . -xdev ! -type d -printf '%D %p\0' | sed -zn "s/^$(stat -c %d .) //p"; }
test -n "$(files | tr -d '\0' | head -c 1)" && mkdir -p "$0" || exit 0
files | tar -c --null -T - | tar -x --no-same-owner --skip-old-files -C "$0"`;

/** A folder that is already there, such as `~/.local` above a toolchain, gets links of its own. */
const LINK = String.raw`links() {
  for kept in "$1"/* "$1"/.[!.]*; do
    place="$2/$(basename "$kept")"
    if test -L "$kept" -o ! -e "$kept"; then continue
    elif test ! -e "$place"; then ln -s "$kept" "$place"
    elif test -d "$place" -a ! -L "$place" -a "$(stat -c %d "$place")" = "$device"; then
      (links "$kept" "$place")
    fi
  done
}
test "$(stat -fc %T ~)" = tmpfs && device=$(stat -c %d ~) && links "$0" ~`;

/** Each runs inside the sandbox, where a link that an agent has planted leads nowhere. */
function running(script: string, cache: string): string[] {
  const line = `${quote(["sh", "-c", script, join(cache, "home")])} 2>/dev/null`;
  return process.platform === "linux" ? [line] : [];
}

export function keepingHome(cache: string): string[] {
  return running(KEEP, cache);
}

export function linkingKeptHome(cache: string): string[] {
  return running(LINK, cache).map((line) => `test ! -d ${quote([join(cache, "home")])} || ${line}`);
}
