// Which commits to try first, and the task that a commit's message makes.
import { grouped } from "../grouping";
import { bullets, section, sections } from "../markdown";
import { clip, oneLine } from "../text";

const MAX_TITLE_CHARACTERS = 200;
const MAX_BODY_CHARACTERS = 6000;
/** A shorter line of code may well be plain words. */
const MIN_QUOTED_CHARACTERS = 12;
/** Changed lines of code, at which a commit counts as the next size. */
const SIZE_STEPS = [10, 50];

const TRAILER =
  /^([A-Z][a-z]+(-[A-Za-z]+)+|(Millwright|Claude)[\w-]*): |^\(cherry picked from|^-{3,}$/;
/** It would lead to the real change. */
const POINTER = /\bhttps?:\/\/\S+\/(pulls?|commits?|merge_requests)\/\S+| ?\(#\d+\)/g;

/** One of each size and folder, before a second of any. Within those the order stays. */
export function spread<T extends { lines: number; folder: string }>(commits: T[]): T[] {
  const kindOf = ({ lines, folder }: T): string =>
    `${SIZE_STEPS.filter((step) => lines >= step).length} ${folder}`;
  const turns = [...grouped(commits, kindOf).values()].flatMap((own) =>
    own.map((commit, turn) => ({ commit, turn })),
  );
  return turns.toSorted((a, b) => a.turn - b.turn).map(({ commit }) => commit);
}

/**
 * `messages` are the commit's own, and for a merge those that it brings. `solution` is its new lines of code, and
 * `names` what its tests need. Undefined if that leaves nothing to go by.
 */
export function taskFrom(
  messages: string[],
  solution: string[],
  names: string[],
): { title: string; body: string } | undefined {
  const quoted = solution
    .map(oneLine)
    .filter((line) => line.length >= MIN_QUOTED_CHARACTERS && /[(=]/.test(line));
  const isKept = (line: string, at: number): boolean =>
    !/^Merge (pull request|(remote-tracking )?branch|tag) /.test(line) &&
    (at === 0 || !TRAILER.test(line)) &&
    !quoted.some((code) => oneLine(line).includes(code.replace(/;$/, "")));
  const cleaned = messages.map((text) =>
    text.replaceAll(POINTER, "").split(/\r?\n/).filter(isKept).join("\n").trim(),
  );
  const [first = "", ...rest] = sections(...new Set(cleaned)).split("\n");
  const body = rest.join("\n").trim();
  if (first === "" || (!/\S\s+\S/.test(`${first} ${body}`) && names.length === 0)) return undefined;
  return {
    title: clip(oneLine(first), MAX_TITLE_CHARACTERS),
    body: sections(clip(body, MAX_BODY_CHARACTERS), section("Names to use", bullets(names))),
  };
}
