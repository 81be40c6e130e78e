import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { privateGitConfig } from "../../host-environment";
import { sandboxPolicy, sandboxPrelude } from "../../sandbox/policy";
import { servicesPrelude } from "../../services/prelude";
import type { AgentWork, CodeMap, Confinement } from "../../spec";
import type { Program } from "../../supervisor/child";
import type { Session } from "../../supervisor/session";
import type { WorkOptions } from "../runner";
import { deniedIn, type DenyList, folderPattern } from "./deny-list";
import { SKILL_RULE, skillFolders, writeSkills } from "./guidance";
import { mcpServers } from "./mcp";
import { NO_PROVIDER, readProvider } from "./provider";

const MAP_TOOLS = ["where_defined", "who_uses", "outline"].map((name) => `mcp__map__${name}`);

export type ClaudeOptions = Omit<WorkOptions, "map" | "location"> & {
  /** A path, or a name to find on the session's PATH. */
  program: string;
  /** Take a cloud provider or a proxy from the operator's own Claude Code settings. */
  userSettings: boolean;
  /** What the operator's Claude Code settings deny, one list for each file. */
  denyLists?: DenyList[];
  map?: CodeMap;
};
export type ClaudeWork = AgentWork & ClaudeOptions;

/** Always a closed list: the default set has tools that start agents and reach the web. */
export const TOOLS = {
  none: [],
  read: ["Read", "Grep", "Glob"],
  edit: ["Read", "Grep", "Glob", "Edit", "Write", "Bash"],
};

/** Best effort where there is no sandbox to keep git's files read-only. */
const GIT_WRITES =
  `add am bisect checkout cherry-pick clean commit fetch gc merge mv pull push rebase
  reset restore revert rm stash switch tag update-ref worktree`.split(/\s+/);

/** The session's environment may override these. */
const DEFAULTS = {
  // The engine waits out an outage better than ten retries do.
  CLAUDE_CODE_MAX_RETRIES: "2",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};

const SWITCHES = {
  // A background command would keep the process alive after its result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: "1",
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
  CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
};

/** What decides how Claude Code is confined, whether it runs headless or in a terminal. */
export type Terms = Pick<
  ClaudeWork,
  "access" | "model" | "instructions" | "userSettings" | "denyLists" | "readable" | "skills" | "mcp"
>;
type Setting = Pick<Session, "files" | "env" | "secretNames"> & {
  spec: Omit<Session["spec"], "work" | "limits">;
};

/** A role that only reads runs no commands, so it has no use for a sandbox. */
export function confinementOf(work: Terms, { spec }: Setting): Confinement | null {
  return work.access === "edit" ? spec.sandbox : null;
}

/** Not in the temporary folder, where the agent could rewrite its own permissions. */
function stored({ files }: Setting, name: string, text: string): string {
  const path = join(files.folder, name);
  writeFileSync(path, text);
  return path;
}

export function claudeProgram(file: string, work: ClaudeWork, session: Session): Program {
  const { usd, price } = work.allowance;
  const confined = confinedClaude(work, session);
  const servers = mcpServers(session, work.map, work.mcp);
  const args = [
    ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"],
    // Unless it may be resumed, the session's own log is the only record, and retention applies to that.
    work.threadId ? ["--session-id", work.threadId] : ["--no-session-persistence"],
    // A fork, so that a try which fails leaves the thread as it was. The role may be another one.
    work.resumes
      ? ["--resume", work.resumes.threadId, "--fork-session", "--system-prompt-snapshot", "off"]
      : [],
    // Otherwise a long answer would look like silence.
    ["--include-partial-messages"],
    ["--max-turns", String(work.maxTurns)],
    work.effort ? ["--effort", work.effort] : [],
    // Claude Code makes up a price for a model that it does not know, so a configured one wins.
    usd !== null && price === null ? ["--max-budget-usd", usd.toFixed(6)] : [],
    ["--json-schema", JSON.stringify(work.outputSchema)],
    servers.length > 0
      ? [
          "--mcp-config",
          stored(session, "mcp.json", JSON.stringify({ mcpServers: Object.fromEntries(servers) })),
        ]
      : [],
    confined.args,
  ].flat();
  return { file, args, env: confined.env };
}

export function confinedClaude(work: Terms, session: Setting): Pick<Program, "args" | "env"> {
  const provider = work.userSettings ? readProvider(session.env) : NO_PROVIDER;
  const { skills = [] } = work;
  const listed = deniedIn(session.spec.cwd, work.denyLists);
  const hidden = new Set([...session.secretNames, ...provider.secretNames, ...listed.variables]);
  const denied = { ...listed, variables: [...hidden] };
  const allSettings = { ...provider.settings, ...settings(work, session, denied) };
  const args = [
    ["--model", work.model],
    ["--append-system-prompt-file", stored(session, "instructions.md", work.instructions)],
    ["--setting-sources", "", "--strict-mcp-config"],
    ["--settings", stored(session, "claude-settings.json", JSON.stringify(allSettings))],
    ["--add-dir", session.spec.cwd],
    // A restricted session reads only these folders. A builder could write to them, so it gets a rule.
    work.access === "read"
      ? (work.readable ?? []).filter(existsSync).flatMap((folder) => ["--add-dir", folder])
      : [],
    skills.length > 0
      ? ["--plugin-dir", writeSkills(session.files.folder, session.spec.cwd, skills)]
      : [],
    ["--tools", [...TOOLS[work.access], ...(skills.length > 0 ? ["Skill"] : [])].join(",")],
    ["--permission-mode", "dontAsk"],
    work.access === "edit" ? [] : ["--restricted"],
  ].flat();
  const env = {
    ...DEFAULTS,
    ...session.env,
    ...provider.env,
    ...SWITCHES,
    ...(session.spec.sandbox && {
      // Claude Code runs git itself, unconfined, where a filter of the user's could run an agent's file.
      ...privateGitConfig(session.spec.cwd),
      // It keeps logs there, which then go with the session's.
      XDG_CACHE_HOME: join(session.files.folder, "cache"),
    }),
    // The worktree's own are the change's, which the builder may have written.
    CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "0",
    CLAUDE_CODE_TMPDIR: session.spec.temp,
    CLAUDE_ENV_FILE: stored(
      session,
      "before-each-command.sh",
      beforeEachCommand(work, session, denied),
    ),
  };
  return { args, env };
}

/** Take care: one invalid value makes Claude Code drop all of these without a word. */
function settings(work: Terms, session: Setting, denied: DenyList): object {
  const confinement = confinementOf(work, session);
  const ofSkills = skillFolders(work.skills);
  const readable = [...(work.readable ?? []), ...ofSkills];
  const gitWrites = GIT_WRITES.flatMap((verb) => [
    `git ${verb} *`,
    `git -C * ${verb}`,
    `git -C * ${verb} *`,
  ]);
  return {
    disableAllHooks: true,
    disableSkillShellExecution: true,
    permissions: {
      // The Edit rule covers Write too. A bare "Write" would allow any path.
      allow: [
        ...(work.access === "edit" ? ["Edit(./**)", "Bash"] : []),
        ...readable.map((folder) => `Read(${folderPattern(folder)}/**)`),
        SKILL_RULE,
        ...MAP_TOOLS,
        ...[...(work.mcp?.local ?? []), ...(work.mcp?.remote ?? [])].map(
          ({ name }) => `mcp__${name}`,
        ),
      ],
      deny: [
        ...denied.rules,
        ...(confinement ? [] : gitWrites.map((command) => `Bash(${command})`)),
      ],
    },
    sandbox: confinement
      ? sandboxSettings(
          { ...confinement, readable: [...confinement.readable, ...ofSkills] },
          session,
          denied,
        )
      : { enabled: false },
  };
}

function sandboxSettings(confinement: Confinement, { spec }: Setting, denied: DenyList): object {
  const { filesystem, network, ...rest } = sandboxPolicy(confinement, spec.temp);
  return {
    ...rest,
    enabled: true,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: true,
    allowUnsandboxedCommands: false,
    filesystem: {
      ...filesystem,
      denyRead: [...filesystem.denyRead, ...denied.unreadable],
      denyWrite: [...filesystem.denyWrite, ...denied.readOnly],
    },
    network: { ...network, deniedDomains: [...network.deniedDomains, ...denied.hosts] },
    credentials: { envVars: denied.variables.map((name) => ({ name, mode: "deny" })) },
  };
}

function beforeEachCommand(work: Terms, session: Setting, denied: DenyList): string {
  const confinement = confinementOf(work, session);
  const lines = confinement
    ? sandboxPrelude(confinement)
    : denied.variables.filter((name) => /^\w+$/.test(name)).map((name) => `unset ${name}`);
  return [...lines, ...servicesPrelude(session)].join("\n");
}
