import type { Price } from "../core/capacity/cost";
import type { Guide, Skill } from "../core/guidance/guidance";
import type { Image } from "../core/workflows/prompt";
import type { Access } from "../core/workflows/workflow";
import type { UpstreamProxy } from "./access/upstream-proxy";
import type { RunnerName } from "./runners/table";
import type { ServicePlan } from "./services/plan";

/** A port on the sandbox's loopback, and the port of this machine that it is joined to. */
export type Bridge = { inside: number; outside: number };

/** What the sandbox lets through. Everything else is read-only and off the network. */
export type Confinement = {
  /** These look empty, but for what is `readable` or `writable` in them. */
  closed: string[];
  readable: string[];
  writable: string[];
  /** Exceptions to `writable`. */
  readOnly: string[];
  /** Exceptions to all the other lists. */
  unreadable: string[];
  /** A denial in one of these is never put to the operator. */
  neverAsked: string[];
  hosts: string[];
  /** The machine's own, and never one that a repository's `env` names. */
  proxy?: UpstreamProxy;
  /** Loopback ports outside the sandbox. */
  ports: number[];
  /** More of them, which have another number inside. */
  bridges?: Bridge[];
  sockets: string[];
  /** Shell lines that point tools at Millwright's caches and its copies of their settings. */
  prelude: string[];
  /** Shell lines for when a set-up command has succeeded. */
  afterwards?: string[];
  /** A browser needs Unix sockets. Its driver takes them away again from the application. */
  hasBrowser?: boolean;
};

/** What the supervisor lets an agent use. Null is no bound of that kind. */
type Allowance = {
  usd: number | null;
  /** Where there is one, spending is counted by it, and not by the agent's own figure. */
  price: Price | null;
  stopAtUse: number | null;
  overage: boolean;
  /** It has no bound in dollars only because its sign-in is taken to be a subscription. */
  subscriptionOnly?: boolean;
};

type Variables = Record<string, string>;

export type LocalMcpServer = { command: string; args: string[]; env: Variables };
export type McpServer = LocalMcpServer | { type: "http" | "sse"; url: string; headers: Variables };

/** `variable`, `url` and each header's value are the names of the session's secrets that hold them. */
export type McpPlan = {
  local: {
    name: string;
    variable: string;
    cwd: string;
    env: Variables;
    sandbox: Confinement | null;
  }[];
  remote: (Exclude<McpServer, LocalMcpServer> & { name: string })[];
};

export type AgentWork = {
  /** The role's stable text. It goes first, so that the provider's cache hits. */
  instructions: string;
  prompt: string;
  images?: Image[];
  /** Instructions that are not in the prompt, each for when its files are touched. */
  guides?: Guide[];
  skills?: Skill[];
  mcp?: McpPlan;
  access: Access;
  allowance: Allowance;
  /** The model's `id` from the settings. */
  model: string;
  /** JSON Schema, draft 7, of the output. */
  outputSchema: Record<string, unknown>;
  /** The runner keeps the session under this UUID, since a later phase goes on with it. */
  threadId?: string;
  /** The kept session to go on from, and the prompt for one that already holds the exchange. */
  resumes?: { threadId: string; prompt: string };
};

export type ShellWork = {
  runner: "shell";
  command: string;
  /** Once it has ended, any file in these folders that holds one of its secrets is deleted. */
  scrubs?: string[];
};

/** The code map that an agent's tools read, and the checkout whose git holds the mapped files. */
export type CodeMap = { file: string; root: string };

export type SessionSpec = {
  /** A random UUID. It marks every process of the session, which proves that they are ours. */
  token: string;
  cwd: string;
  /** A lock file that a worker holds. If it is released, nobody wants the result and the session stops. */
  tether?: string;
  /** The whole environment but for secrets, which never touch the disk. */
  env: Record<string, string>;
  work: ShellWork | (AgentWork & { runner: RunnerName });
  limits: { timeMs: number; silenceMs: number | null };
  /** Null when `sandbox.mode` is `off`. */
  sandbox: Confinement | null;
  services?: ServicePlan;
};

/** Whether it is a command of the project's, such as a check, and not an agent. */
export function isShell(work: SessionSpec["work"]): work is ShellWork {
  return work.runner === "shell";
}
