import { createReadStream } from "node:fs";
import { messageOf, Refusal } from "../core/refusal";
import { BODY_TOO_LARGE, MOST_BODY_BYTES } from "../engine/operator/add";
import { type CommandInput, operate } from "../engine/operator/operator";
import { engineIsRunning } from "../engine/seat";
import { summaryOfTask } from "../engine/views/tasks";
import { withProject } from "./context";
import { print, printJson } from "./output";

type Options = Omit<CommandInput<"add">, "title"> & {
  bodyFile?: string;
  criterion?: string[];
  json?: boolean;
};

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
    if (!engineIsRunning(line.home))
      print('No engine is running. Open the project in VS Code, or run "millwright run".');
  }, true);
}
