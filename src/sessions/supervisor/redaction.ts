export type Redact = (text: string) => string;

/** Anything shorter is a stand-in, as local model servers take, and would match ordinary words. */
const SHORTEST_SECRET = 8;

export function redactor(secrets: Record<string, string>): Redact {
  // Output is handled line by line, and some of it is JSON.
  const forms = Object.values(secrets)
    .flatMap((secret) => secret.split(/\r?\n/))
    .filter((line) => line.length >= SHORTEST_SECRET)
    .flatMap((line) => [line, JSON.stringify(line).slice(1, -1)]);
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, form) => rest.replaceAll(form, "[secret]"), text);
}

export function redactedJson(value: unknown, redact: Redact): string {
  return JSON.stringify(value, (_key, part: unknown) =>
    typeof part === "string" ? redact(part) : part,
  );
}
