// Rules that say how strong a model a task needs, without calling one.
import * as z from "zod/mini";

export const sizes = ["small", "medium", "large"] as const;
export type Size = (typeof sizes)[number];

export const tierSchema = z.object({
  size: z.enum(sizes),
  because: z.string(),
  /** The operator chose it, so no rule about paths overrides it. */
  isOperators: z.optional(z.boolean()),
});
export type Tier = z.infer<typeof tierSchema>;

const RISKS: Record<string, RegExp> = {
  "authentication or security":
    /\b(auth[nz]?|authenticat\w+|authori[sz]\w+|oauth2?|sso|jwts?|log-?ins?|sign-?ins?|passwords?|credentials?|access control|encrypt\w*|cryptograph\w+|security|csrf|xss)\b/i,
  "a schema migration":
    /\b(migrat(e|es|ing|ions?)|alter table|(database|db|sql) schemas?|schema changes?)\b/i,
  concurrency:
    /\b(concurren\w+|race conditions?|data races?|deadlocks?|mutex(es)?|thread[- ]safe\w*)\b/i,
  architecture: /\b(architect\w+|re-?architect\w*|redesign\w*|restructur\w+|breaking changes?)\b/i,
};

const SMALL_WORK =
  /\b(typos?|spelling|misspel\w+|grammar|wording|reword|docstrings?|code comments?|readme|changelog|bump|rename|reformat|whitespace|unused imports?|broken links?)\b/i;
const MORE_THAN_SMALL =
  /\b(add|implement|build|create|support|refactor|rewrite|introduce|allow|handle|crash\w*)\b/i;

const LONG_BODY = 8000;
const MANY_CRITERIA = 8;
const SHORT_BODY = 600;
const FEW_CRITERIA = 2;

type Words = { title: string; body: string; criteria: readonly string[] };

/** The strongest tier that any rule points to wins. With no signal either way, it is medium. */
export function classify(
  { title, body, criteria }: Words,
  isRiskyPath: (path: string) => boolean,
): Tier {
  const text = [title, body, ...criteria].join("\n");
  for (const [risk, pattern] of Object.entries(RISKS)) {
    const word = pattern.exec(text)?.[0];
    if (word !== undefined) return { size: "large", because: `"${word}" points to ${risk}.` };
  }
  const paths = text.split(/[\s`'"(),:;<>[\]]+/).map((word) => word.replace(/^\.\/|\.$/g, ""));
  const risky = paths.find((path) => path !== "" && path.length < 300 && isRiskyPath(path));
  if (risky !== undefined) return { size: "large", because: `It names the risky path ${risky}.` };
  if (body.length > LONG_BODY || criteria.length >= MANY_CRITERIA) {
    return { size: "large", because: "It has a long description or many criteria." };
  }

  const word = SMALL_WORK.exec(title)?.[0];
  if (word === undefined) return { size: "medium", because: "Nothing marks it as small or large." };
  const isBrief = body.length <= SHORT_BODY && criteria.length <= FEW_CRITERIA;
  if (isBrief && !MORE_THAN_SMALL.test(text))
    return { size: "small", because: `"${word}" points to a small edit.` };
  return {
    size: "medium",
    because: `"${word}" points to a small edit, but the task asks for more.`,
  };
}

export function chosenTier(size: Size): Tier {
  return { size, because: "You chose this size.", isOperators: true };
}

export function tierUp(tier: Tier, because: string): Tier {
  const size = sizes[sizes.indexOf(tier.size) + 1];
  return size === undefined ? tier : { size, because };
}
