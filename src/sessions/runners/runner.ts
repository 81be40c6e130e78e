// What Millwright needs of each way to run an agent. Each has a folder here, and a row in table.ts.
import type * as zod from "zod";
import type { Billing } from "../../core/capacity/cost";
import type { OwnLimit } from "../../core/capacity/quota";
import type { GuidanceSource } from "../../core/guidance/read";
import type { Obstacle } from "../../core/refusal";
import type { SchemaCheck } from "../../core/workflows/outputs";
import type { Ending } from "../../core/workflows/session";
import type { AgentWork, CodeMap, McpServer, SessionSpec } from "../spec";
import type { Program } from "../supervisor/child";
import type { Session } from "../supervisor/session";

type Variables = Record<string, string>;

/** What every channel has, whatever its runner. */
export type ChannelBase = {
  name: string;
  env: Variables;
  passEnv: string[];
  keyEnv?: string;
  keyStored: boolean;
  billing?: Billing;
  baseUrl?: string;
};

/** They are passed in, so that the supervisor does not have to load all of zod. */
type SettingTypes = {
  z: Pick<typeof zod, "array" | "boolean" | "string" | "url">;
  text: zod.ZodType<string>;
  oneOf: <const Word extends string>(...words: Word[]) => zod.ZodType<Word>;
};

/** Where a session is about to run. A worker has no checkout. */
export type Location = { env: Variables; worktrees: string; checkout?: string };

export type WorkOptions = {
  maxTurns: number;
  effort?: "low" | "high";
  /** Folders that it may read besides its worktree. They need not exist. */
  readable?: string[];
  /** The session to go on from, if its own runner kept it. */
  resumes?: AgentWork["resumes"];
  map?: () => CodeMap | undefined;
  /** Without one, none of the operator's own settings for the agent are read. */
  location?: Location;
};

/** A session that the operator drives in a terminal. */
export type TerminalSession = {
  /** The session's folder, which no agent may read or write. */
  folder: string;
  spec: Omit<SessionSpec, "work" | "limits">;
  work: Pick<AgentWork, "model" | "instructions"> & { threadId: string; readable?: string[] };
  secrets: Variables;
};

export type Scripted<Own = object> = {
  channel: ChannelBase & Own;
  env: Variables;
  secrets: Variables;
};

export type KnownProgram = { label: string; command: string[]; lineage?: string };

type StartInTerminal = (session: TerminalSession) => Promise<Program>;

/** `Own` is a channel's keys that only this runner knows, and `Work` what it adds to a session's. */
export interface Runner<Own = object, Work = object> {
  settings(types: SettingTypes): { [Key in keyof Own]: zod.ZodType<Own[Key]> };
  /** Why a channel that fits the schema still cannot be used. */
  settingsFault?(channel: ChannelBase & Own): string | undefined;
  /** Whether settings that name another runner mean this one. */
  claims?(written: { runner: string; command?: string[] }): boolean;
  /** The settings that a newly added channel copies from this one. */
  sharedSettings?(channel: ChannelBase & Own): Partial<Own> | undefined;
  /** The models that it serves when the settings list none. */
  defaultModels?: { ids: string[]; lineage: string };
  /** Bounds a metered channel that sets no `limits`, where budgets may see no cost. */
  defaultLimit?: OwnLimit;
  /** The programs that it knows, which Add Channel looks for. */
  knownPrograms?: KnownProgram[];
  /** Completes "…, so it cannot build". */
  cannotBuild?: string;
  schemaCheck: SchemaCheck;
  /** The operator supplies the program, so it may not know a role, or stop at a budget. */
  runsAnyProgram?: boolean;
  /** The operator's own instructions for its program. A runner that has this takes `guides` and `skills`. */
  ownGuidance?(location: Location): GuidanceSource;
  /** The MCP servers that the operator uses with its program. A runner that has this takes `mcp`. */
  ownMcpServers?(env: NodeJS.ProcessEnv, checkout: string): Map<string, McpServer>;

  /** The variable that it reads a channel's key from. */
  keyVariable(channel: ChannelBase & Own): string;
  /** Completes "billed to …", for a channel with no key. */
  keylessPayer(channel: ChannelBase & Own, billing: Billing, isSeenMetered: boolean): string;
  /** With no key it uses the operator's sign-in, which may be a subscription. */
  hasSignIn?: boolean;
  /** The cost that it reports goes by list prices, whatever the endpoint charges. */
  reportsListPrices?: boolean;
  allowsOverage?(channel: ChannelBase & Own): boolean;

  /** Variables of this machine's that it gets, and other sessions do not. */
  hostVariables?: string[];
  variables?(channel: ChannelBase & Own): Variables;
  /** Whether the project's `env` may set this one. Without it, the project sets none. */
  takesVariable?(name: string): boolean;
  /** What the sandbox must open for its program. */
  needs?(
    channel: ChannelBase & Own,
    env: NodeJS.ProcessEnv,
  ): { command: string[]; write?: string[]; hosts?: string[] };
  /** No session of any runner may read these. */
  privateFiles?(env: NodeJS.ProcessEnv): string[];
  /** A change to one of these may end a wait. */
  settingsFiles?(env: NodeJS.ProcessEnv, checkout: string): string[];

  /** For `millwright doctor`: its findings, or the obstacle. */
  diagnose?(channel: ChannelBase & Own, env: Variables, path: string): Promise<string | Obstacle>;
  /** What the session's spec holds besides `work`. It may throw a refusal. */
  prepare(channel: ChannelBase & Own, work: AgentWork & Partial<Work>, options: WorkOptions): Work;
  /** The fields of `Work` that also go to a worker, and come back to `prepare` there. */
  sentToWorkers?: Record<string, zod.core.$ZodType>;
  /** Runs in the supervisor. */
  run(work: AgentWork & Work, session: Session): Promise<Ending>;

  /** A runner that has this keeps a session under its `threadId`, so that it can be resumed. */
  threads?: { remove(environments: NodeJS.ProcessEnv[], threadIds: string[]): Promise<void> };
  /** For taking over. Both throw a refusal, and `open` gives what starts the session. */
  terminal?: {
    check(channel: ChannelBase & Own, location: Location, isConfined: boolean): Promise<void>;
    open(channel: ChannelBase & Own, location: Location): StartInTerminal;
  };
  /** For a drill: the channel, pointed at a scripted Messages API and using no account. */
  scripted?(channel: ChannelBase & Own, address: string, folder: string): Scripted<Own>;
}
