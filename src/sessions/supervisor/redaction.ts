import { secretsOfSetting } from "../../core/secrets/classify";
import { type Redact, redactor } from "../../core/secrets/secret";
import type { SupervisorInput } from "../folder";

export type { Redact };

/** The session's own secrets are redacted even if they are not listed, except for values such as a region. */
export function redactorFor({
  secrets,
  hidden,
}: Pick<SupervisorInput, "secrets" | "hidden">): Redact {
  const own = Object.entries(secrets).flatMap(([name, value]) => secretsOfSetting(name, value));
  return redactor([...hidden, ...own]);
}
