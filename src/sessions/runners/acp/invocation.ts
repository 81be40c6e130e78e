// The environment and the sandbox that an ACP agent starts in.
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { quote } from "shell-quote";
import { AGENT_SETTINGS } from "../../../core/changes/agent-settings";
import type { Session } from "../../supervisor/session";
import { knownAgent } from "./agents";
import type { Relay } from "./relay";
import type { AcpWork } from "./runner";

/** The id with which a model leaves the choice to its agent. */
export const AGENTS_OWN_MODEL = "default";

/** An endpoint in `NAME=value`: the value of a variable, or of a key in its JSON, whose name ends in URL. */
const ENDPOINT = /(?<=url"?\s*[:=]\s*"?)https?:\/\/[^\s"]+/gi;

async function withRelayedEndpoints(work: AcpWork, relay: Relay): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(work.channelEnv)) {
    const written = `${name}=${value}`;
    const relayed = new Map<string, string>();
    for (const address of written.match(ENDPOINT) ?? [])
      relayed.set(address, await relay.addressFor(address));
    const changed = written.replaceAll(ENDPOINT, (address) => relayed.get(address) ?? address);
    variables[name] = changed.slice(name.length + 1);
  }
  return variables;
}

/** An agent reads its settings from the worktree's top, and from dot folders there. */
function filesNearTop(cwd: string, folder = "", depth = 0): string[] {
  return readdirSync(join(cwd, folder)).flatMap((name) => {
    const path = folder + name;
    const stats = statSync(join(cwd, path), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats ? [path] : [];
    return path.startsWith(".") && name !== ".git" && depth < 2
      ? filesNearTop(cwd, `${path}/`, depth + 1)
      : [];
  });
}

const SHARED_FOLDER = /^\.(github|vscode)\//i;

/** Those that this agent might load. Of an agent that is not known, that is any agent's. */
function settingsToHide({ command }: AcpWork, cwd: string): string[] {
  const { loads } = knownAgent(command) ?? { loads: "**" };
  if (loads === undefined) return [];
  const options = { dot: true, nocase: true };
  const isSettings = picomatch(AGENT_SETTINGS.split(/\s+/), options);
  const isLoaded = picomatch(loads, options);
  const found = filesNearTop(cwd).filter((path) => isSettings(path) && isLoaded(path));
  // A hidden file cannot be opened, which stops some agents. A hidden folder looks empty.
  const places = found.map((path) => (SHARED_FOLDER.test(path) ? path : path.replace(/\/.*/, "")));
  return [...new Set(places)].map((place) => join(cwd, place));
}

/** On Linux an empty folder stands in for a hidden one, and what is written there would vanish unseen. */
function refusingWrites(path: string): string[] {
  // Root is not bound by a folder's mode, and only root may mount.
  const ways = [
    ["chmod", "a-w", path],
    ["mount", "-o", "remount,bind,ro", path],
  ];
  return process.platform === "linux" ? ways.map((way) => `${quote(way)} 2>/dev/null`) : [];
}

/** The session as its agent has it: with no key, a way to the relay, and none of the repository's agent settings. */
export async function agentSession(work: AcpWork, given: Session, relay: Relay): Promise<Session> {
  const { model, access, keyVariable, channelEnv } = work;
  const { temp, cwd, sandbox } = given.spec;
  const agent = knownAgent(work.command);
  const hasKey = given.secretNames.includes(keyVariable);
  const named = work.baseUrl ?? channelEnv[agent?.endpointVariable ?? ""];
  const endpoint = named ?? (hasKey ? agent?.endpoint(model) : undefined);
  const folder = join(temp, "agent");
  mkdirSync(folder);
  const env = {
    ...given.env,
    ...agent?.configure({
      model: model === AGENTS_OWN_MODEL ? undefined : model,
      access,
      isConfined: sandbox !== null,
      folder,
      needsHome: !work.usesSignIn,
      keyVariable,
      endpoint: endpoint && (await relay.addressFor(endpoint)),
    }),
    ...(await withRelayedEndpoints(work, relay)),
    // An agent wants some key even for an endpoint that needs none.
    ...((hasKey || (endpoint && !given.env[keyVariable])) && { [keyVariable]: relay.standIn }),
  };
  if (!sandbox) return { ...given, env };
  const bridges = [...relay.ports.values()].map((port) => ({ inside: port, outside: port }));
  const hidden = settingsToHide(work, cwd);
  const own = {
    ...sandbox,
    bridges: [...(sandbox.bridges ?? []), ...bridges],
    unreadable: [...sandbox.unreadable, ...hidden],
    readOnly: [...sandbox.readOnly, ...hidden],
    prelude: [...sandbox.prelude, ...hidden.flatMap(refusingWrites)],
  };
  return { ...given, env, spec: { ...given.spec, sandbox: own } };
}
