import { join } from "node:path";
import { type Fact, permissionOf } from "../core/decisions/facts";
import { oneLine, plural } from "../core/text";
import { boundariesAt } from "../engine/api/views/boundaries";
import { print, printError, printJson, printStyled, styled } from "./output";

const NEXT =
  "Next: undo each crossing that the work does not need. The others go to the operator, unless they have been decided before: red waits for a vote, and yellow goes ahead.";

function printFact(fact: Fact, standing: Fact["floor"] | "allowed"): void {
  const label = styled(standing === "allowed" ? "green" : standing, standing.padEnd(8));
  printStyled(label, styled("bold", oneLine(permissionOf(fact))));
  print(`        ${fact.text}`);
}

export async function boundaries({ json }: { json?: boolean }): Promise<void> {
  // This runs from dist/bin, or from the copy of it that sessions can read.
  const view = await boundariesAt(process.cwd(), process.env, join(__dirname, ".."));
  const { files, crossings, allowed, notVerified } = view;
  if (json) printJson(view);
  else {
    for (const fact of crossings) printFact(fact, fact.floor);
    for (const fact of allowed) printFact(fact, "allowed");
    for (const gap of notVerified) print(`Not verified: ${gap}`);
  }
  const changed = plural(files, "changed file");
  if (crossings.length > 0) {
    printError(`${plural(crossings.length, "crossing")} in ${changed}.\n${NEXT}`);
    process.exitCode = 1;
  } else if (!json) print(`Nothing to decide in ${changed}.`);
}
