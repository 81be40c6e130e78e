// The commands that write a task's contract.
import { createReadStream } from "node:fs";
import { messageOf, Refusal } from "../core/refusal";
import { BODY_TOO_LARGE, MOST_BODY_BYTES } from "../engine/operator/add";
import { type CommandInput, operate } from "../engine/operator/operator";
import { summaryOfTask } from "../engine/views/tasks";
import { withProject } from "./context";
import { print, printJson } from "./output";
import { mentionIdleEngine, steer } from "./steer";

type ContractFlags = { bodyFile?: string; criterion?: string[]; allow?: string[] };
type Options = Omit<CommandInput<"add">, "title"> & ContractFlags & { json?: boolean };

export const CONTRACT_HELP = `
A criterion is one of these. All but prose are checked without a model.
  exists: PATH            --criterion 'exists: docs/export.md'
  present: TEXT in GLOB   --criterion 'present: exportCsv in src/**/*.ts'
  absent: /RE/ in GLOB    --criterion 'absent: /TODO|FIXME/ in src/**'
  run: COMMAND            --criterion 'run: npm test -- export'
  prose                   --criterion 'Dates are ISO 8601'
"present" and "absent" each take plain text or a /pattern/. Prose goes to a judge, who must
cite the line that meets it.

A permission answers a ballot in advance, as in --allow dependency:zod. Its kind is package,
dependency, interface, facade or tests, and its name may be a pattern.`;

/** Stops at the limit, so that a huge or endless input is refused at once. */
async function readBody(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (file === "-"
      ? process.stdin
      : createReadStream(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MOST_BODY_BYTES) break;
    }
    if (bytes <= MOST_BODY_BYTES)
      return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw new Refusal(
      `The description cannot be read: ${messageOf(error)}`,
      "Give --body-file a UTF-8 text file.",
      "input",
    );
  }
  throw new Refusal(
    BODY_TOO_LARGE,
    "Commit the long part as a file, and name that file in the task.",
    "input",
  );
}

export async function add(
  title: string,
  { bodyFile, criterion, json, ...rest }: Options,
): Promise<void> {
  const body = bodyFile === undefined ? undefined : await readBody(bodyFile);
  await withProject((line, projectId) => {
    const { said, taskId } = operate(line, projectId, "add", {
      ...rest,
      title,
      body,
      criteria: criterion,
    });
    if (json && taskId !== undefined) return printJson(summaryOfTask(line, taskId));
    print(said);
    mentionIdleEngine(line);
  }, true);
}

export async function amend(id: number, flags: ContractFlags): Promise<void> {
  const { bodyFile, criterion: criteria, allow } = flags;
  const body = bodyFile === undefined ? undefined : await readBody(bodyFile);
  await steer("amend", { id, body, criteria, allow });
}
