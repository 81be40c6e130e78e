import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { coversHost } from "../../../core/decisions/grants";
import type { Obstacle } from "../../../core/refusal";
import type { Session } from "../../supervisor/session";
import { deniedIn, pathRule } from "./deny-list";
import type { ClaudeWork } from "./invocation";

/** Claude Code adds the paths in its rules for these tools to its own sandbox. */
function pathsIn(rules: string[], tools: string[], worktree: string): string[] {
  return rules.flatMap((rule) => {
    const { tool = "", path = "" } = pathRule(rule) ?? {};
    if (!tools.includes(tool) || path.startsWith("!")) return [];
    return path.startsWith("~") ? path : resolve(worktree, path);
  });
}

/** On Linux each of Claude Code's commands has a new sandbox, which a server would not outlive. */
export async function withServicesBeside(
  work: ClaudeWork,
  session: Session,
): Promise<Session | Obstacle> {
  const { services, sandbox, cwd } = session.spec;
  if (!sandbox || !services?.hasOwnLoopback) return session;
  // A server reads files and runs programs for its client, so it is denied all that the agent is.
  const denied = deniedIn(cwd, work.denyLists);
  const isDenied = (host: string): boolean =>
    denied.hosts.some((one) => one === "*" || coversHost([one], host) || coversHost([host], one));
  // For a missing path the sandbox would leave an empty file in the worktree.
  const readOnly = [...denied.readOnly, ...pathsIn(denied.rules, ["Edit", "Write"], cwd)].filter(
    (path) => path.startsWith("~") || existsSync(path.replace(/\/\*\*$/, "")),
  );
  const confinement = {
    ...sandbox,
    unreadable: [
      ...sandbox.unreadable,
      ...denied.unreadable,
      ...pathsIn(denied.rules, ["Read"], cwd),
    ],
    readOnly: [...sandbox.readOnly, ...readOnly],
    hosts: sandbox.hosts.filter((host) => !isDenied(host)),
  };
  const secretNames = [...session.secretNames, ...denied.variables];
  const { startBeside } = await import("../../services/beside");
  const beside = await startBeside(services, confinement, { ...session, secretNames });
  if ("because" in beside) return beside;
  const prelude = [...sandbox.prelude, ...beside.prelude];
  const bridged = { ...sandbox, prelude, bridges: beside.bridges };
  return { ...session, spec: { ...session.spec, sandbox: bridged, services: undefined } };
}
