// Rules that tell, without a model, when a task is too vague for any gate to check.
type Words = { title: string; body: string; criteria: readonly string[] };

const WISHES =
  /\b(improve\w*|better|nicer|cleaner|faster|prettier|clean ?up|tidy up|polish|optimi[sz]e|moderni[sz]e|enhance|revamp|overhaul|refactor|look into|think about|somehow|something|stuff|things|maybe|etc|fix (the |some |all )?(bugs|issues|problems))\b/i;

/** A path, code, a quotation, a number or an identifier: something a reviewer can check. */
const ANCHOR = /`[^`]+`|"[^"]+"|\w\/\w|\w\.[a-z]{1,4}\b|\d|[a-z][A-Z]|\w_\w|\w\(\)|(^|\s)--\w/;

/** A description this long has been thought about, whatever words it uses. */
const CONSIDERED_CHARACTERS = 300;

/** Why it is too vague, or nothing if it will do. */
export function vagueness({ title, body, criteria }: Words): string | undefined {
  const text = `${title}\n${body}`.trim();
  if (criteria.length > 0 || body.length >= CONSIDERED_CHARACTERS || ANCHOR.test(text))
    return undefined;
  const wish = WISHES.exec(text)?.[0];
  if (wish) return `"${wish}" does not say what must be true when it is done.`;
  if (body !== "") return undefined;
  if (title.endsWith("?")) return "It asks a question, and names nothing to build.";
  const isOneWord = !/\s/.test(title) && title.length < 20 && /^[a-z]+$/i.test(title);
  return isOneWord ? "One word does not say what must be true when it is done." : undefined;
}
