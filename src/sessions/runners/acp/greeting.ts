// Starts an agent in an empty home, with no key and no repository, to see whether it speaks ACP.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod/mini";
import { messageOf, type Obstacle } from "../../../core/refusal";
import { clipStart, oneLine } from "../../../core/text";
import { signalTree } from "../../../system/processes";
import { remove } from "../../../system/remove";
import { resolveShim } from "../../../system/windows";
import { findProgram } from "../../find-program";
import { parseJson } from "../../read-json";
import { knownAgent } from "./agents";

const PATIENCE_MS = 30_000;
const PROTOCOL_VERSION = 1;
const REQUEST = {
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} },
};

const answerSchema = z.object({
  result: z.object({
    protocolVersion: z.literal(PROTOCOL_VERSION),
    agentInfo: z.nullish(z.object({ version: z.string() })),
  }),
});

/** What it says of itself, or why it cannot be used. */
export async function greet(command: string[], path: string): Promise<string | Obstacle> {
  const [name = "", ...args] = command;
  const known = knownAgent(command);
  const folder = mkdtempSync(join(tmpdir(), "millwright-acp-"));
  const launch = { model: undefined, endpoint: undefined, keyVariable: "", isConfined: false };
  const own = known?.configure({ ...launch, access: "none", folder, needsHome: true });
  const env = { PATH: path, HOME: folder, SystemRoot: process.env.SystemRoot ?? "", ...own };
  const program = resolveShim({ file: findProgram(name, path) ?? name, args, env });
  const child = spawn(program.file, program.args, {
    cwd: folder,
    env: program.env,
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const end = (): void => {
    if (child.pid !== undefined && child.exitCode === null) signalTree(child.pid, "SIGKILL");
  };
  const timer = setTimeout(end, PATIENCE_MS);
  let said = "";
  const closed = once(child, "close").catch((error: unknown) => (said = messageOf(error)));
  child.stderr.on("data", (chunk: Buffer) => (said = clipStart(said + chunk.toString(), 300)));
  child.stdin.on("error", () => {}).write(`${JSON.stringify(REQUEST)}\n`);

  let answer: z.infer<typeof answerSchema> | undefined;
  createInterface(child.stdout).on("line", (line) => {
    answer ??= parseJson(line, answerSchema);
    if (answer) end();
  });
  await closed;
  clearTimeout(timer);
  await remove(folder);

  const label = known?.label ?? name;
  if (answer) return `${oneLine(`${label} ${answer.result.agentInfo?.version ?? ""}`)} answers.`;
  return {
    because: `${label} did not answer in the Agent Client Protocol. ${oneLine(said)}`.trim(),
    next: "Update it, or give the channel's command the arguments that start its ACP mode.",
  };
}
