// What a session wanted and the sandbox denied it, and the ballot that asks for it.
import * as z from "zod/mini";
import type { Option, Question } from "./ballot";
import type { Fact } from "./facts";

export const denialSchema = z.object({
  /** The list under `sandbox.grants` in the settings that would allow it. */
  grant: z.enum(["hosts", "ports", "sockets", "read", "write", "setupSecrets"]),
  subject: z.string(),
});

export type Denial = z.infer<typeof denialSchema>;

/** As a `sockets` grant it lets a program make sockets, and opens none of the machine's. */
export const OWN_SOCKETS = "$TMPDIR";

/** Mockito and others attach to their own JVM through a socket in /tmp, and do not say so when that fails. */
export const JVM_ATTACH_FAILED = /Could not self-attach|AttachNotSupportedException/;

/** As a `sockets` grant it opens the service through which Go and pip check certificates on macOS. */
export const TRUSTD = "com.apple.trustd.agent";

/** Completes "It wants to …". */
export function accessWords({ grant, subject }: Denial): string {
  if (subject === OWN_SOCKETS) return "make Unix sockets of its own";
  if (subject === TRUSTD)
    return "check certificates through macOS, which opens a narrow way out of the sandbox";
  const wishes: Record<Denial["grant"], string> = {
    hosts: `reach ${subject}`,
    ports: `reach port ${subject} of this machine`,
    sockets: `use the socket ${subject}`,
    read: `read ${subject}`,
    write: `write to ${subject}`,
    setupSecrets: `use the secret ${subject}`,
  };
  return wishes[grant];
}

/** The settings to change, for where no ballot can be opened: on a worker, and in a drill. */
export function grantHint(denial: Denial): string {
  return `The sandbox did not let it ${accessWords(denial)}. To allow that, add ${denial.subject} to ${denial.grant} under this project's sandbox.grants in Millwright's settings.yaml.`;
}

export function refusalHint(denial: Denial): string {
  return `You have refused to let it ${accessWords(denial)}, and a retry asks again.`;
}

export function denialFact(denial: Denial): Fact {
  const text = `The sandbox did not let it ${accessWords(denial)}.`;
  return { kind: denial.grant, name: denial.subject, floor: "red", text };
}

export function denialsOf({ facts }: Pick<Question, "facts">): Denial[] {
  return facts.flatMap(
    ({ kind, name }) => denialSchema.safeParse({ grant: kind, subject: name }).data ?? [],
  );
}

/** `isTrunks` means that it ran on trunk's files alone, without a change. */
export type Asker = { who: string; isTrunks?: boolean };

/** An agent can make its commands request anything, so only trunk's requests are recommended. */
export function accessQuestion({ who, isTrunks = false }: Asker, denial: Denial): Question {
  const reach =
    denial.grant === "setupSecrets"
      ? "This project's set-up gets it from now on. Agents and checks do not."
      : "This project's agents, set-up and checks may do so from now on.";
  const caution =
    denial.grant === "ports"
      ? ' If a server there keeps data, any change could alter it: refuse, and add one under "services" in the config.'
      : "";
  const options: Option[] = [
    {
      id: "approve",
      effect: "grant",
      label: "Allow",
      consequence: reach + caution,
      isReversible: false,
      isRecommended: isTrunks,
    },
    {
      id: "reject",
      effect: "withhold",
      label: "Refuse",
      consequence: "The work goes on without it if it can, and you are not asked this again.",
      isReversible: true,
      isRecommended: !isTrunks,
    },
  ];
  return {
    topic: "access",
    colour: "red",
    question: `${who} wants to ${accessWords(denial)}. Allow it for this project?`,
    options,
    facts: [denialFact(denial)],
    advice: [],
    isLasting: false,
  };
}
