import type { Price } from "../core/capacity/cost";
import type { Image } from "../core/workflows/prompt";
import type { Access } from "../core/workflows/workflow";
import type { DenyList } from "./claude/deny-list";

/** What the sandbox lets through. Everything else is read-only and off the network. */
export type Confinement = {
  /** These look empty, but for what is `readable` or `writable` in them. */
  closed: string[];
  readable: string[];
  writable: string[];
  /** Carved out of `writable`. */
  readOnly: string[];
  /** Carved out of everything. */
  unreadable: string[];
  /** A denial in one of these is no question for the operator. */
  neverAsked: string[];
  hosts: string[];
  /** Loopback ports outside the sandbox, such as a local database. */
  ports: number[];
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

export type AgentWork = {
  /** The role's stable text. It goes first, so that the provider's cache hits. */
  instructions: string;
  prompt: string;
  images?: Image[];
  access: Access;
  allowance: Allowance;
  /** The model's `id` from the settings. */
  model: string;
  /** JSON Schema, draft 7, of the output. */
  outputSchema: Record<string, unknown>;
};

export type ShellWork = {
  runner: "shell";
  command: string;
  /** Once it has ended, any file in these folders that holds one of its secrets is deleted. */
  scrubs?: string[];
};
export type CommandWork = AgentWork & { runner: "command"; command: string[] };
export type ApiWork = AgentWork & { runner: "api" };
export type ClaudeWork = AgentWork & {
  runner: "claude";
  /** A path, or a name to find on the session's PATH. */
  program: string;
  maxTurns: number;
  effort?: "low" | "high";
  /** Take a cloud provider or a proxy from the operator's own Claude Code settings. */
  userSettings: boolean;
  /** What the operator's Claude Code settings deny, one list for each file. */
  denyLists?: DenyList[];
  /** The code map that its tools read, and the checkout whose git holds the mapped files. */
  map?: { file: string; root: string };
  /** The folder of the files that the operator has sent, which it may read. It need not exist. */
  inbox?: string;
  /** Claude Code keeps the session under this UUID, since a later phase goes on with it. */
  threadId?: string;
  /** The kept session to go on from, and the prompt for one that already holds the exchange. */
  resumes?: { threadId: string; prompt: string };
};

export type SessionSpec = {
  /** A random UUID. It marks every process of the session, which proves that they are ours. */
  token: string;
  cwd: string;
  /** A lock that a worker holds. Once that is free the result is of no use, and the session stops. */
  tether?: string;
  /** The whole environment but for secrets, which never touch the disk. */
  env: Record<string, string>;
  work: ShellWork | CommandWork | ClaudeWork | ApiWork;
  limits: { timeMs: number; silenceMs: number | null };
  /** Null when `sandbox.mode` is `off`. */
  sandbox: Confinement | null;
};
