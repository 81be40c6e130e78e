// Whatever opens a link that leads out of the repository reads or writes a file that no gate has seen.
import { type FileDiff, shownDiff } from "../../core/changes/diff";
import { shownName } from "../../core/changes/raw-names";
import { type Fact, LINK_KIND } from "../../core/decisions/facts";
import { oneLine } from "../../core/text";

/** As many as Linux follows. A link that needs more leads nowhere. */
const MAX_LINKS_FOLLOWED = 40;

/** `passed` holds each path on the way. As on some systems, either slash works and case is ignored. */
function follow(link: string, links: Map<string, string>): { leadsOut: boolean; passed: string[] } {
  const at = link.split("/").slice(0, -1);
  const [ahead, passed]: [string[], string[]] = [link.split("/").slice(-1), []];
  for (let followed = 0; ahead.length > 0 && followed <= MAX_LINKS_FOLLOWED;) {
    const step = ahead.shift() ?? "";
    if (step === "" || step === ".") continue;
    if (step === ".." && at.pop() !== undefined) continue;
    if (step === ".." || step.toLowerCase() === ".git") return { leadsOut: true, passed };
    const path = [...at, step].join("/");
    passed.push(path);
    const target = links.get(path) ?? links.get(path.toLowerCase());
    if (target === undefined) at.push(step);
    else if (/^([/\\]|[a-z]:[/\\])/i.test(target)) return { leadsOut: true, passed };
    else {
      ahead.unshift(...target.split(/[/\\]/));
      followed++;
    }
  }
  return { leadsOut: false, passed };
}

/** One fact for each link that the change makes lead out, even if it does not edit the link itself. */
export function outwardLinkFacts(diff: FileDiff[], links: Map<string, string>): Fact[] {
  const changed = new Map(diff.map((file) => [file.path, file]));
  const folded = [...links].map(([path, target]): [string, string] => [path.toLowerCase(), target]);
  const all = new Map([...folded, ...links]);
  return [...links].flatMap(([path, target]): Fact[] => {
    const { leadsOut, passed } = follow(path, all);
    // A changed link that leads out by itself has a fact of its own.
    const isCause = (one: string): boolean =>
      one === path || !links.has(one) || !follow(one, all).leadsOut;
    const cause =
      leadsOut && changed.get(passed.find((one) => changed.has(one) && isCause(one)) ?? "");
    if (!cause) return [];
    const words = `It makes ${shownName(path)} a link that leads out of the repository's files, to ${shownName(target)}.`;
    const fact = { kind: LINK_KIND, name: path, detail: target, text: oneLine(words) };
    return [{ ...fact, floor: "red", path: cause.path, diff: shownDiff(cause) }];
  });
}
