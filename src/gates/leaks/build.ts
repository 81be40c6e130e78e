import type { Tree } from "../../core/changes/tree";
import { pathMatcher } from "../../core/paths";
import { secretsInTree } from "../../core/secrets/in-change";
import { listed, plural } from "../../core/text";
import { failureFeedback, failureSummary } from "../../core/verdicts/checks";
import type { Gate, GateInput, Verdict } from "../gate";
import { failureAt, knownSecretsOf } from "./known";
import type { Scanner } from "./scanner";
import { exemptions, failureFor, nameOf, wholeOf, withScanner } from "./verdict";

async function judgeOutputs(scanner: Scanner, input: GateInput, outputs?: Tree): Promise<Verdict> {
  const known = knownSecretsOf(input);
  const matches = outputs ? await secretsInTree(known, outputs) : [];
  if (matches.length > 0) return failureAt("The build's output holds", matches, known);

  const isExempt = exemptions(input);
  const paths = ((await outputs?.paths()) ?? []).filter((path) => !isExempt(path));
  const wanted = input.rules.leaks.build?.output ?? [];
  const empty = wanted.filter((pattern) => !paths.some(pathMatcher([pattern])));
  if (outputs === undefined || empty.length > 0) {
    return {
      kind: "failed",
      because: `The build's output ${listed(empty)} matched no files to search.`,
      next: 'Make the build write there again, or escalate and ask for "leaks.build.output" in .millwright/config.yaml to be corrected.',
    };
  }

  const files = [...(await outputs.read(paths))];
  const hits = await scanner.scan([...paths.map(nameOf), ...files.map(wholeOf)]);
  const advice = "Find what puts each into the build, and mend that.";
  if (hits.length > 0) return failureFor("The build's output holds", hits, advice);

  const binary = files.filter(([, text]) => text.includes("\0")).map(([path]) => path);
  const gap = `Binary output was searched for plain text only: ${listed(binary)}.`;
  const notVerified = binary.length > 0 ? [gap] : [];
  return { kind: "passed", examined: [plural(paths.length, "built file")], notVerified };
}

export const buildLeaks: Gate<"build-leaks"> = {
  name: "build-leaks",
  judge(input) {
    const { build } = input.rules.leaks;
    if (!build) return { kind: "skipped", because: 'The config has no "leaks.build".' };
    const [result] = input.results;
    if (result?.kind !== "commands") {
      const commands = { "leaks.build": build.run };
      return {
        kind: "needsRuns",
        requests: [{ kind: "commands", commands, outputs: build.output }],
      };
    }
    const { failure, outputs } = result;
    return withScanner(input, async (scanner) => {
      if (failure === null) return judgeOutputs(scanner, input, outputs);
      return { kind: "failed", because: failureSummary(failure), next: failureFeedback(failure) };
    });
  },
};
