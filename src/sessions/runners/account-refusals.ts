// Tells an HTTP 400 about the account, which every task would meet, from one about the request.

/** These come first, since their advice may mention a dearer plan. */
const ABOUT_THE_REQUEST =
  /too (long|large)|context (window|length|limit)|max_tokens|\b(messages|tools)\.\d|usage policy|content filter/i;

const REMEDIES: [RegExp, string][] = [
  [/credit balance/i, "Add credit to the account, or route the work to another channel."],
  [
    /\bterms\b/i,
    'Accept the terms: run "claude" in a terminal, or sign in on the provider\'s site.',
  ],
  [
    /needs an update|newer version|claude update|version.* (too old|or (newer|later|higher)|no longer supported)/i,
    "Run `claude update`.",
  ],
  [
    /usage (limit|credit)|extra usage|spend(ing)? (limit|cap)|\bquota\b|billing/i,
    "Raise the account's limit or wait for its reset, or route the work to another channel.",
  ],
  [
    /\b(account|organi[sz]ation|workspace|subscription|credential|your plan)\b/i,
    "Put that right in the account, or route the work to another channel.",
  ],
];

/** What the operator can do, if the provider's words are about the account. */
export function accountRemedy(said: string): string | undefined {
  if (ABOUT_THE_REQUEST.test(said)) return undefined;
  return REMEDIES.find(([words]) => words.test(said))?.[1];
}
