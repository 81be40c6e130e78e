import { changeVerb, type FileDiff, shownDiff } from "../core/changes/diff";
import { CONFIG_KIND, type Fact, isAllowed } from "../core/decisions/facts";
import { pathMatcher } from "../core/paths";
import { listed, plural } from "../core/text";
import type { Gate, GateInput } from "./gate";

const isConfig = ({ path }: FileDiff): boolean => /^\.millwright(\/|$)/i.test(path);

/** The header names the file's content before and after, so a decision covers that very patch. */
function configFact(file: FileDiff): Fact {
  const { path, patch } = file;
  const detail = patch.match(/^(index|\w+( file)? mode) .*$/gm)?.join(" ");
  const text = `It ${changeVerb(file)} ${path}, part of the rules that later tasks are judged by.`;
  return { kind: CONFIG_KIND, name: path, detail, floor: "red", text, path, diff: shownDiff(file) };
}

/** Line ends may differ, and the old text may gain its last newline. */
function onlyGrows(before: string | undefined, after: string | undefined): boolean {
  if (before === undefined || after === undefined) return false;
  const lines = (text: string): string => text.replaceAll("\r\n", "\n").replace(/(?<!^|\n)$/, "\n");
  return lines(after).startsWith(lines(before));
}

async function rewritten(input: GateInput, diff: FileDiff[]): Promise<string[]> {
  const isAppendOnly = pathMatcher(input.rules.protect.appendOnly);
  const paths = diff.flatMap(({ path, status }) =>
    status !== "added" && isAppendOnly(path) ? path : [],
  );
  const [before, after] = await Promise.all([input.before.read(paths), input.after.read(paths)]);
  return paths.filter((path) => !onlyGrows(before.get(path), after.get(path)));
}

/** Patterns that match nothing are reported, since a misspelt one protects nothing. */
async function unmatchedPatterns({ rules: { protect }, before }: GateInput): Promise<string[]> {
  const patterns = [...protect.frozen, ...protect.appendOnly];
  const paths = patterns.length > 0 ? await before.paths() : [];
  const idle = patterns.filter((pattern) => !paths.some(pathMatcher([pattern])));
  return idle.map((pattern) => `The protected pattern "${pattern}" matches no file on trunk.`);
}

export const protectedPaths: Gate<"protected-paths"> = {
  name: "protected-paths",
  async judge(input) {
    const all = await input.diff();
    const diff = all.filter(({ path }) => !isAllowed(input.assignment.allow, "protected", path));
    const frozen = diff.map(({ path }) => path).filter(pathMatcher(input.rules.protect.frozen));
    const cut = await rewritten(input, diff);
    if (frozen.length + cut.length > 0) {
      const because = [
        frozen.length > 0 && `It changes the frozen ${listed(frozen)}.`,
        cut.length > 0 && `It does more than add to the end of the append-only ${listed(cut)}.`,
      ].filter(Boolean);
      const next = `Put back what was there in ${listed([...frozen, ...cut], 50)}. If the task cannot be done so, escalate and ask for the permission protected:PATH.`;
      return { kind: "failed", because: because.join(" "), next: `${because.join(" ")} ${next}` };
    }
    const notVerified = await unmatchedPatterns(input);
    const [first, ...rest] = all.filter(isConfig).map(configFact);
    if (first) return { kind: "needsDecision", facts: [first, ...rest], notVerified };
    return { kind: "passed", examined: [plural(all.length, "file")], notVerified };
  },
};
