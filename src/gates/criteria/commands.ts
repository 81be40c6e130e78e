import { failureOutput, failureSummary, flakyNotes } from "../../core/verdicts/checks";
import { criteriaOf } from "../../core/contract";
import type { Gate } from "../gate";
import { verdictOn } from "./verdict";

export const criteriaCommands: Gate<"criteria-commands"> = {
  name: "criteria-commands",
  judge({ assignment: { criteria: texts }, results: [result] }) {
    const own = criteriaOf(texts).filter((criterion) => criterion.kind === "run");
    if (own.length === 0) return { kind: "skipped", because: "No criterion is a command." };
    const nameOf = (id: number): string => `criterion ${id}`;
    if (result?.kind !== "commands") {
      const commands = Object.fromEntries(own.map(({ id, command }) => [nameOf(id), command]));
      return { kind: "needsRuns", requests: [{ kind: "commands", commands, likeChecks: true }] };
    }
    const { failure, flaky } = result;
    const passed = own.map(({ id }) => ({ id, met: true, evidence: "The engine ran it." }));
    if (failure === null) return { ...verdictOn(texts, passed), ...(flaky && flakyNotes(flaky)) };
    // A failed set-up stops the first command from running.
    const at = Math.max(
      own.findIndex(({ id }) => nameOf(id) === failure.check),
      0,
    );
    const failed = { id: own[at]?.id ?? 0, met: false, evidence: failureSummary(failure) };
    return verdictOn(texts, [...passed.slice(0, at), failed], failureOutput(failure));
  },
};
