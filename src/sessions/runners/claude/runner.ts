import { join } from "node:path";
import * as z from "zod/mini";
import { hasOwnKey, hostOf } from "../../../core/capacity/channel";
import { type Endpoint, messagesApi } from "../messages-api";
import type { ChannelBase, Runner } from "../runner";
import { denyListSchema } from "./deny-list";
import { readDenyLists } from "./deny-sources";
import { interactiveClaude, refuseUnlessRunnable } from "./interactive";
import type { ClaudeOptions } from "./invocation";
import { ownMcpServers } from "./mcp";
import { ownGuidance } from "./own-guidance";
import { claudePath } from "./program";
import { runClaude } from "./run";
import { claudeFolder, projectSettingsFiles, userSettingsFile } from "./settings-files";
import { diagnoseClaude } from "./status";
import { removeTranscripts } from "./transcripts";

type Settings = Endpoint & { path: string; userSettings: boolean; overage: boolean };

/**
 * Whether to set a placeholder key. Without a key, Claude Code sends its sign-in to any endpoint, and only a
 * local proxy or a channel that is declared a subscription should get that.
 */
function needsPlaceholderKey(channel: ChannelBase): boolean {
  const { baseUrl, billing, env, passEnv } = channel;
  const isGivenOne = [...Object.keys(env), ...passEnv].some((name) =>
    /^ANTHROPIC_(API_KEY|AUTH_TOKEN)$/.test(name),
  );
  if (baseUrl === undefined || hasOwnKey(channel) || isGivenOne) return false;
  const isLocal = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(hostOf(channel) ?? "");
  return billing === undefined ? !isLocal : billing !== "subscription";
}

export const claude: Runner<Settings, ClaudeOptions> = {
  ...messagesApi,
  settings: (types) => ({
    path: types.z
      .string()
      .default("claude")
      .describe("The program. If `claude` is not on the PATH, its editor extension's is used."),
    userSettings: types.z
      .boolean()
      .default(false)
      .describe("Takes a cloud provider or a proxy from your Claude Code settings."),
    overage: types.z
      .boolean()
      .default(false)
      .describe("Consents to paid use past a subscription's limit."),
    ...messagesApi.settings(types),
  }),
  sharedSettings: ({ path }) => (path === "claude" ? undefined : { path }),
  defaultModels: { ids: ["haiku", "sonnet", "opus"], lineage: "anthropic" },
  schemaCheck: "afterwards",
  ownGuidance,
  ownMcpServers,

  keylessPayer(channel, billing, isSeenMetered) {
    if (needsPlaceholderKey(channel)) return "no account";
    if (billing === "subscription") return "your Claude subscription";
    return `your Claude Code sign-in${isSeenMetered ? " (metered)" : ""}`;
  },
  hasSignIn: true,
  reportsListPrices: true,
  allowsOverage: ({ overage }) => overage,

  hostVariables: ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_GIT_BASH_PATH"],
  variables: (channel) => ({
    ...(needsPlaceholderKey(channel) && { ANTHROPIC_AUTH_TOKEN: "none" }),
    ...messagesApi.variables(channel),
  }),
  takesVariable: () => true,
  needs: ({ path }, env) => ({ command: [claudePath(path, env)] }),
  // The sign-in, and the transcripts of the operator's own sessions.
  privateFiles: (env) =>
    [".credentials.json", "projects"].map((name) => join(claudeFolder(env), name)),
  settingsFiles: (env, checkout) => [...projectSettingsFiles(checkout), userSettingsFile(env)],

  diagnose: ({ path, userSettings }, env) =>
    diagnoseClaude(claudePath(path, env), env, userSettings),
  prepare: ({ path, userSettings }, { denyLists = [] }, { location, map, ...options }) => ({
    ...options,
    program: location ? claudePath(path, location.env) : path,
    userSettings,
    denyLists: [...denyLists, ...(location ? readDenyLists(location) : [])],
    map: map?.(),
  }),
  sentToWorkers: { denyLists: z.optional(z.array(denyListSchema)) },
  run: runClaude,

  threads: { remove: (envs, ids) => removeTranscripts(envs.map(claudeFolder), ids) },
  terminal: {
    async check({ path }, location, isConfined) {
      readDenyLists(location);
      await refuseUnlessRunnable(claudePath(path, location.env), location.env, isConfined);
    },
    open({ path, userSettings }, location) {
      const program = claudePath(path, location.env);
      const own = { program, userSettings, denyLists: readDenyLists(location) };
      return (session) => interactiveClaude(session, { ...session.work, ...own, access: "edit" });
    },
  },
  scripted: (channel, baseUrl, folder) => ({
    channel: { ...channel, env: {}, baseUrl, userSettings: false },
    env: { CLAUDE_CONFIG_DIR: join(folder, "claude") },
    secrets: { ANTHROPIC_API_KEY: "made-up-key-for-a-drill" },
  }),
};
