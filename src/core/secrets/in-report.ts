// A builder's result is redacted before it is stored, so the mark is all that shows of a secret in it.
import type { BuilderReport } from "../workflows/outputs";
import { SECRET_MARK } from "./secret";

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
