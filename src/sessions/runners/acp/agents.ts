// The ACP agents that Millwright knows: where each takes its key, and how it is kept from loading the repository's settings.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Access } from "../../../core/workflows/workflow";
import { codexSettings, FEATURES_OFF, OPENAI } from "../codex-settings";
import type { KnownProgram } from "../runner";

type Variables = Record<string, string>;

type Launch = {
  /** Undefined leaves the choice to the agent. */
  model: string | undefined;
  access: Access;
  isConfined: boolean;
  /** A folder that lasts one session. */
  folder: string;
  /** False if the channel opens the agent's own settings and sign-in. */
  needsHome: boolean;
  keyVariable: string;
  /** Where the agent is to send its requests. */
  endpoint: string | undefined;
};

export type KnownAgent = KnownProgram & {
  /** Matches a word of a channel's command. */
  program: RegExp;
  keyVariable?: string;
  /** The channel's variable that, like `baseUrl`, names another endpoint. */
  endpointVariable?: string;
  endpoint(model: string): string | undefined;
  /** The repository's settings that it cannot be told to ignore, as a pattern. */
  loads?: string;
  /** Writes its settings, and returns its variables. */
  configure(launch: Launch): Variables;
};

const gemini: KnownAgent = {
  label: "Gemini CLI",
  command: ["gemini", "--acp"],
  lineage: "google",
  program: /^gemini(-cli)?\b/,
  keyVariable: "GEMINI_API_KEY",
  endpointVariable: "GOOGLE_GEMINI_BASE_URL",
  endpoint: () => "https://generativelanguage.googleapis.com",
  configure({ model, folder, needsHome, endpoint }) {
    const file = join(folder, "settings.json");
    const auth = endpoint && { auth: { selectedType: "gemini-api-key" } };
    const settings = {
      security: { folderTrust: { enabled: true }, ...auth },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    };
    writeFileSync(file, JSON.stringify(settings));
    return {
      GEMINI_CLI_SYSTEM_SETTINGS_PATH: file,
      // Of a folder that it does not trust, it loads no settings, hooks, servers or instructions.
      GEMINI_CLI_TRUST_WORKSPACE: "false",
      GEMINI_CLI_NO_RELAUNCH: "true",
      ...(needsHome && { GEMINI_CLI_HOME: folder }),
      ...(model && { GEMINI_MODEL: model }),
      ...(endpoint && { GOOGLE_GEMINI_BASE_URL: endpoint }),
    };
  },
};

/** By the part of a model's id before its first slash. */
const OPENCODE_PROVIDERS: Variables = {
  anthropic: "https://api.anthropic.com/v1",
  deepseek: "https://api.deepseek.com",
  google: "https://generativelanguage.googleapis.com/v1beta",
  openai: OPENAI,
  opencode: "https://opencode.ai/zen/v1",
  openrouter: "https://openrouter.ai/api/v1",
};

const opencode: KnownAgent = {
  label: "opencode",
  command: ["opencode", "acp"],
  program: /^opencode\b/,
  endpoint: (model) => OPENCODE_PROVIDERS[model.split("/")[0] ?? ""],
  configure({ model, access, isConfined, folder, needsHome, keyVariable, endpoint }) {
    const [provider = "", ...id] = model?.split("/") ?? [];
    const options = { baseURL: endpoint, apiKey: `{env:${keyVariable}}` };
    const file = join(folder, "opencode.json");
    const own = { [provider]: { options, models: { [id.join("/")]: {} } } };
    const settings = { model, share: "disabled", snapshot: false, provider: endpoint && own };
    writeFileSync(file, JSON.stringify(settings));
    const may = (isAllowed: boolean): string => (isAllowed ? "allow" : "deny");
    const permission = {
      ...(access === "none" && { "*": "deny" }),
      edit: may(access === "edit"),
      bash: may(access === "edit" || (access === "read" && isConfined)),
      task: "deny",
      question: "deny",
    };
    const off = "PROJECT_CONFIG CLAUDE_CODE EXTERNAL_SKILLS AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD";
    const homes = needsHome ? ["CONFIG", "DATA", "STATE", "CACHE"] : [];
    return {
      OPENCODE_CONFIG: file,
      OPENCODE_PERMISSION: JSON.stringify(permission),
      ...Object.fromEntries(off.split(" ").map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      ...Object.fromEntries(homes.map((name) => [`XDG_${name}_HOME`, join(folder, name)])),
    };
  },
};

const codex: KnownAgent = {
  label: "Codex",
  command: ["codex-acp"],
  lineage: "openai",
  program: /^codex-acp\b/,
  keyVariable: "CODEX_API_KEY",
  endpointVariable: "OPENAI_BASE_URL",
  endpoint: () => OPENAI,
  // The adapter marks every folder as trusted.
  loads: ".codex/**",
  configure({ model, access, isConfined, folder, needsHome, keyVariable, endpoint }) {
    // Codex installs its helpers only in a home outside its temporary folder.
    const own = { CODEX_HOME: join(folder, "codex"), TMPDIR: join(folder, "tmp") };
    for (const made of Object.values(own)) mkdirSync(made);
    const off = access === "none" ? [...FEATURES_OFF, "shell_tool"] : FEATURES_OFF;
    const lines = [
      ...(endpoint ? codexSettings(keyVariable, endpoint) : []),
      ...off.map((feature) => `features.${feature}=false`),
    ];
    writeFileSync(join(own.CODEX_HOME, "config.toml"), lines.join("\n"));
    const unconfined = access === "edit" ? "agent" : "read-only";
    return {
      ...(needsHome && own),
      CODEX_CONFIG: JSON.stringify({ model }),
      NO_BROWSER: "1",
      // Its own sandbox, inside ours, would keep its commands from the project's caches and services.
      INITIAL_AGENT_MODE: isConfined ? "agent-full-access" : unconfined,
    };
  },
};

export const KNOWN_AGENTS = [gemini, opencode, codex];

/** It may be started through another program, as in `npx @google/gemini-cli --acp`. */
export function knownAgent(command: string[]): KnownAgent | undefined {
  const names = command.map((word) => word.split(/[/\\]/).at(-1) ?? "");
  return names.flatMap((name) => KNOWN_AGENTS.find(({ program }) => program.test(name)) ?? [])[0];
}
