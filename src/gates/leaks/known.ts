// The gate on secrets whose value is known. No permission, ignore rule or workflow gets past it.
import { secretsAdded, type SecretMatch, matchWords } from "../../core/secrets/in-change";
import {
  markedFields,
  redacted,
  redactorOf,
  type Secret,
  SECRET_MARK,
} from "../../core/secrets/secret";
import { listed, plural } from "../../core/text";
import type { Gate, GateInput, Verdict } from "../gate";

export const knownSecretsOf = ({ rules }: GateInput): Secret[] => rules.knownSecrets?.() ?? [];

export function failureAt(subject: string, matches: SecretMatch[], known: Secret[]): Verdict {
  const places = matchWords(matches).map(redactorOf(known));
  return {
    kind: "failed",
    because: `${subject} ${listed(places, 3)}.`,
    next: `Remove ${listed(places, 50)}. Read a secret from the environment, and use a made-up value in tests and examples. No permission lets one through. If a copied file's value is no secret, escalate and ask the operator to commit it, as in .env.example.`,
  };
}

/** Work that is about the redaction mark itself, as on a logger, may contain it. */
async function isAboutTheMark({ assignment, diff }: GateInput): Promise<boolean> {
  const texts = [assignment.title, assignment.body, ...(await diff()).map(({ patch }) => patch)];
  return texts.some((text) => text.includes(SECRET_MARK));
}

async function reportFailure(input: GateInput, known: Secret[]): Promise<Verdict | undefined> {
  if (!input.report) return undefined;
  const fields = markedFields(redacted(input.report, redactorOf(known)));
  const isRedacted = markedFields(input.report).length === fields.length;
  if (fields.length === 0 || (isRedacted && (await isAboutTheMark(input)))) return undefined;
  const where = listed(fields.map((field) => `"${field}"`));
  return {
    kind: "failed",
    because: `The builder's report holds the value of a secret, under ${where}.`,
    next: `A secret's value was taken out of your report, under ${where}, and ${SECRET_MARK} put in its place. Report again with neither the value nor that mark. Say where the secret is kept instead.`,
  };
}

export const secrets: Gate<"secrets"> = {
  name: "secrets",
  async judge(input) {
    const known = knownSecretsOf(input);
    const files = await input.diff();
    const matches = await secretsAdded(known, { ...input, files });
    if (matches.length > 0) return failureAt("The change adds", matches, known);
    const examined = `${plural(files.length, "file")} and the report, for ${plural(known.length, "known value")}`;
    return (await reportFailure(input, known)) ?? { kind: "passed", examined: [examined] };
  },
};
