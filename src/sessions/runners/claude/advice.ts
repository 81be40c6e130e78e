import { type Denial, accessWords } from "../../../core/decisions/access";
import type { Access } from "../../../core/workflows/workflow";
import { findDenials, refusedWrite } from "../../sandbox/denials";
import type { Confinement } from "../../spec";
import { textOf, type ToolCall } from "./events";
import { TOOLS } from "./invocation";

const NO_SUCH_TOOL = /^(?:<tool_use_error>)?(?:Error: )?No such tool available/;
const REFUSED = /^(?:<tool_use_error>)?Permission to .* denied|denied by your permission settings/s;

const GIVING_UP: Record<Access, string> = {
  edit: "If the task cannot be done without it, stop and escalate, saying what you need and why.",
  none: "Answer from the prompt alone, and say in your result what you could not check.",
  read: "If you cannot judge without it, say in your result what you could not check.",
};

const LEAVE_GIT =
  "Git is read-only for you: status, diff, log and show work. Leave your edits in the working " +
  "tree, and Millwright commits them. To undo an edit, edit the file back.";

/** What to tell the model after a batch of tool calls, if any of them was denied. */
export function adviceAfter(
  calls: ToolCall[],
  access: Access,
  confinement: Confinement | null,
): string | undefined {
  const advice = new Set(calls.flatMap((call) => adviceFor(call, access, confinement)));
  return advice.size === 0 ? undefined : [...advice, GIVING_UP[access]].join(" ");
}

function isRefused(response: string): boolean {
  const outside = response.indexOf(" is outside ");
  return REFUSED.test(response) || (outside >= 0 && response.includes("--restricted", outside));
}

function adviceFor(call: ToolCall, access: Access, confinement: Confinement | null): string[] {
  const tool = call.tool_name;
  const response = textOf(call.tool_response);
  if (NO_SUCH_TOOL.test(response)) {
    return [
      `Your role has no ${tool} tool. Do the work yourself, with ${TOOLS[access].join(", ") || "no tools"}.`,
    ];
  }
  if (isRefused(response)) return [insteadOfRefused(call)];
  if (tool !== "Bash" || !confinement) return [];
  const denied = deniedIn(call, confinement).map(insteadOfDenied);
  const write = refusedWrite(response);
  if (write === "git") return [LEAVE_GIT, ...denied];
  return write && denied.length === 0
    ? [`The sandbox keeps that read-only. ${INSTEAD.write}`]
    : denied;
}

export function deniedIn(call: ToolCall, confinement: Confinement | null): Denial[] {
  const isCommand = call.tool_name === "Bash" && confinement !== null;
  return isCommand ? findDenials(textOf(call.tool_response), confinement) : [];
}

function insteadOfRefused({ tool_name: tool, tool_input: input }: ToolCall): string {
  if (tool === "Bash") {
    const isGit = /\bgit\b/.test(JSON.stringify(input ?? ""));
    return isGit ? LEAVE_GIT : "That command is not allowed. Use one that stays in your worktree.";
  }
  if (tool === "Edit" || tool === "Write") {
    return (
      "You may change only your worktree, and not the git or tool settings in it. " +
      "Make the change in the project's own files, and keep scratch files in $TMPDIR with Bash."
    );
  }
  return `${tool} reaches only your worktree, less what the operator has denied. Work from the other files in it.`;
}

const INSTEAD: Record<Denial["grant"], string> = {
  read: "Work from the files in your worktree instead.",
  write: "Write in your worktree or $TMPDIR instead.",
  hosts: "Use what is already installed or in the repository instead.",
  ports: "Start the server and its client in one command.",
  sockets: "Use a TCP port on 127.0.0.1 instead.",
  setupSecrets: "Use what is already installed instead.",
};

function insteadOfDenied(denial: Denial): string {
  return `The sandbox does not let you ${accessWords(denial)}. ${INSTEAD[denial.grant]}`;
}
