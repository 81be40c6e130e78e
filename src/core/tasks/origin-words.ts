type Origin = {
  source: string | null;
  submitted: { branch: string; checkOnly: boolean } | null;
};

/** Where a task came from, unless the operator simply added it. */
export function originWords({ source, submitted }: Origin): string[] {
  const branch = submitted && `${submitted.checkOnly ? "only checks" : "from"} ${submitted.branch}`;
  return [branch ?? [], source === null ? [] : `filed by ${source}`].flat();
}
