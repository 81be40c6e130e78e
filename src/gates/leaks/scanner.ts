// Searches texts for secrets and forbidden patterns, within a bound of time.
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Refusal } from "../../core/refusal";
import { oneLine } from "../../core/text";
import type { Forbidden } from "../../core/verdicts/rules";
import { withTimeLimit } from "../time-limit";
import type * as Secrets from "./secrets.main";
import type { Match } from "./secrets.main";

/** Some lines of a file, from `line` on. Line 0 is the file's name. */
export type Passage = { path: string; line: number; text: string };

export type Hit = Match & { path: string; line: number; column: number; around: string };

const PIECE_CHARACTERS = 200_000;
/** More than the longest secret that a rule knows, so none is lost where a text is cut. */
const OVERLAP_CHARACTERS = 13_000;
const AROUND_CHARACTERS = 200;
const PIECE_LIMIT_MS = 2000;
const MAX_HITS = 20_000;

/** The config is exempt, since it has to spell out what it forbids. */
const CONFIG = ".millwright/config.yaml";

function forbiddenMatches({ pattern, reason }: Forbidden, text: string): Match[] {
  const everywhere = new RegExp(pattern, `${pattern.flags}gm`);
  const what = `forbidden text (${oneLine(reason)})`;
  const found = [...text.matchAll(everywhere)].filter(([match]) => match !== "");
  return found.map(({ index, 0: match }) => ({ at: index, text: match, what }));
}

function pieceEnd(text: string, start: number): number {
  const piece = text.slice(start, start + PIECE_CHARACTERS);
  if (piece.length < PIECE_CHARACTERS) return text.length;
  return start + (piece.lastIndexOf("\n") + 1 || PIECE_CHARACTERS);
}

function located({ path, line: first, text }: Passage, matches: Match[]): Hit[] {
  let [line, lineStart, lineEnd] = [first, 0, text.indexOf("\n")];
  return matches
    .toSorted((a, b) => a.at - b.at)
    .map((match) => {
      while (lineEnd !== -1 && lineEnd < match.at)
        [line, lineStart, lineEnd] = [line + 1, lineEnd + 1, text.indexOf("\n", lineEnd + 1)];
      const from = Math.max(lineStart, match.at - AROUND_CHARACTERS);
      const to = Math.min(lineEnd === -1 ? text.length : lineEnd, match.at + AROUND_CHARACTERS);
      const around = text.slice(from, to).trim();
      return { ...match, path, line, column: match.at - lineStart + 1, around };
    });
}

/** Its methods throw a refusal when a text cannot be searched within the bounds. */
export class Scanner {
  private readonly secrets: typeof Secrets;
  private sinceRest = 0;

  constructor(
    dist: string,
    private readonly forbid: Forbidden[],
  ) {
    this.secrets = require(join(dist, "bin", "secrets.js"));
  }

  async scan(passages: Passage[]): Promise<Hit[]> {
    const hits: Hit[] = [];
    for (const passage of passages) {
      const text = passage.text.replaceAll("\r\n", "\n");
      let matches: Match[] = [];
      for (let start = 0, end = 0; start < text.length; start = end) {
        end = pieceEnd(text, start);
        matches = matches.concat(this.matchesBetween({ ...passage, text }, start, end));
        if (hits.length + matches.length > MAX_HITS) {
          throw new Refusal(
            `The search for leaks stopped at its limit of ${MAX_HITS} matches, in ${passage.path}.`,
            'Leave that file out, or escalate and ask for it to be put under "leaks.ignore".',
          );
        }
        await this.rest(end - start);
      }
      hits.push(...located({ ...passage, text }, matches));
    }
    return hits;
  }

  /** For a message that quotes paths or a command's output. */
  withoutSecrets(text: string): string {
    const found = this.secrets.findSecrets("message", text);
    return found.reduce((rest, secret) => rest.replaceAll(secret.text, "[secret]"), text);
  }

  private matchesBetween({ path, text }: Passage, start: number, end: number): Match[] {
    const piece = text.slice(start, end + OVERLAP_CHARACTERS);
    const secrets = this.inTime("The rules for secrets", path, () =>
      this.secrets.findSecrets(path, piece),
    );
    const forbidden = (path === CONFIG ? [] : this.forbid).flatMap((rule, at) =>
      this.inTime(`Pattern ${at + 1} of "leaks.forbid"`, path, () => forbiddenMatches(rule, piece)),
    );
    return [...secrets.map((it) => ({ ...it, what: `a secret (${it.what})` })), ...forbidden]
      .map((match) => ({ ...match, at: start + match.at }))
      .filter(({ at }) => at < end);
  }

  private inTime(subject: string, path: string, search: () => Match[]): Match[] {
    const matches = withTimeLimit(PIECE_LIMIT_MS, search);
    if (matches) return matches;
    throw new Refusal(
      `${subject} took over ${PIECE_LIMIT_MS / 1000} s on ${path}, so it was not searched.`,
      `Shorten the file's longest lines, or escalate and ask for a simpler pattern in ${CONFIG}.`,
    );
  }

  /** Yields, so that a large text does not hold up the engine's other work. */
  private async rest(characters: number): Promise<void> {
    this.sinceRest += characters;
    if (this.sinceRest < PIECE_CHARACTERS) return;
    this.sinceRest = 0;
    await nextTurn();
  }
}
