// Finds and replaces secrets whose exact value is known.
import { literalPattern } from "../text";
import type { BuilderReport } from "../workflows/outputs";

/** `source` says where it is kept, such as "SHOP_PHRASE in .env". Only that may be shown. */
export type Secret = { source: string; value: string };

export type Redact = (text: string) => string;

/** What replaces a secret's value. */
export const SECRET_MARK = "[secret]";

/** Shorter lines of a multi-line value, such as a brace, are too common to search for. */
const MIN_LINE_LENGTH = 8;
const MIN_BASE64_LENGTH = 12;

/** In longer text the value can start at any of a group's three bytes, and shares its end characters. */
function base64Forms(text: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  const inside = [0, 1, 2].map((skipped) => {
    const end = bytes.length - ((bytes.length - skipped) % 3);
    return btoa(bytes.slice(skipped, end).join(""));
  });
  return [btoa(bytes.join("")), ...inside].filter((form) => form.length >= MIN_BASE64_LENGTH);
}

/** Output and diffs are read line by line, so each line of a value counts alone. */
export function linesOf(value: string): string[] {
  const lines = value.split(/[\r\n]+/).map((line) => line.trim());
  if (lines.length === 1) return lines.filter(Boolean);
  return lines.filter((line) => line.length >= MIN_LINE_LENGTH && !/^-----.*-----$/.test(line));
}

/** The value as it is, and as programs commonly write it: in JSON, in a URL and in base64. */
export function formsOf(value: string): string[] {
  const forms = linesOf(value).flatMap((line) => [
    line,
    JSON.stringify(line).slice(1, -1),
    // Half of a surrogate pair would make it throw.
    encodeURIComponent(line.replaceAll(/\p{Cs}/gu, "")),
    ...base64Forms(line),
  ]);
  return [...new Set(forms)].filter(Boolean);
}

export function holds(text: string, { value }: Secret): boolean {
  return formsOf(value).some((form) => text.includes(form));
}

export function redactor(values: readonly string[]): Redact {
  const longestFirst = values.flatMap(formsOf).toSorted((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return (text) => text;
  const any = new RegExp(longestFirst.map(literalPattern).join("|"), "g");
  return (text) => text.replaceAll(any, SECRET_MARK);
}

export function redactorOf(secrets: readonly Secret[]): Redact {
  return redactor(secrets.map(({ value }) => value));
}

/** A copy of plain data, with every text in it redacted. An agent chooses its result's keys too. */
export function redacted<T>(data: T, redact: Redact): T {
  if (typeof data === "string") return redact(data) as T;
  if (Array.isArray(data)) return data.map((part: unknown) => redacted(part, redact)) as T;
  if (data === null || typeof data !== "object") return data;
  const entries = Object.entries(data).map(([key, part]) => [redact(key), redacted(part, redact)]);
  return Object.fromEntries(entries) as T;
}

export function textsIn(data: unknown): string[] {
  if (typeof data === "string") return [data];
  if (data === null || typeof data !== "object") return [];
  return Object.entries(data).flatMap(([key, part]) => [key, ...textsIn(part)]);
}

// A builder's result is redacted before it is stored, so the mark is all that shows of a secret in it.

const isMarked = (part: unknown): boolean => JSON.stringify(part ?? "").includes(SECRET_MARK);

export function markedFields(report: BuilderReport): string[] {
  return Object.entries(report).flatMap(([field, part]) => (isMarked(part) ? [field] : []));
}

/** Drops the entries and optional fields that held a secret, since they carry over to rounds that cannot remove them. */
export function withoutMarkedEntries(report: BuilderReport): BuilderReport {
  const kept = Object.entries(report).filter(
    ([field, part]) => field === "summary" || Array.isArray(part) || !isMarked(part),
  );
  const fields = kept.map(([field, part]) => [
    field,
    Array.isArray(part) ? part.filter((entry) => !isMarked(entry)) : part,
  ]);
  return Object.fromEntries(fields) as BuilderReport;
}
