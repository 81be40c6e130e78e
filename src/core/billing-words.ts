// Who pays for a session, in words.

/** The account of a free channel, as stored sessions and JSON have it. */
export const FREE_ACCOUNT = "nobody (free)";

/** Such as "billed to your Claude subscription", or "free of charge at localhost". */
export function billingWords(account: string | null): string {
  if (account === null) return "billed to an unknown account";
  const isFree = account.startsWith(FREE_ACCOUNT);
  return isFree ? account.replace(FREE_ACCOUNT, "free of charge") : `billed to ${account}`;
}

/** The same, to stand alone. It has no full stop. */
export function billingLabel(account: string): string {
  return billingWords(account).replace(/^./, (first) => first.toUpperCase());
}
