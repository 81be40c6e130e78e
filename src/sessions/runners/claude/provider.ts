// What `userSettings` takes from the user's Claude Code settings: the provider, and no permissions.
import { quote } from "shell-quote";
import * as z from "zod/mini";
import { userHome } from "../../access/host";
import { readSettingsFile, userSettingsFile } from "./settings-files";

const command = z.nullish(z.string());

const providerSchema = z.object({
  env: z.nullish(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
  modelOverrides: z.nullish(z.record(z.string(), z.string())),
  apiKeyHelper: command,
  awsAuthRefresh: command,
  awsCredentialExport: command,
  gcpAuthRefresh: command,
  otelHeadersHelper: command,
  proxyAuthHelper: command,
});

/** The sandbox, the clean-up and the search for transcripts depend on these. */
const OURS = /^(HOME|TMPDIR|TMP|TEMP|CLAUDE_CONFIG_DIR|MILLWRIGHT_.*)$/;
const SECRET = /(KEY|TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIALS?|HEADERS)(_|$)/i;

export type Provider = {
  settings: object;
  /** Not in `settings`, which are written to a file. */
  env: Record<string, string>;
  secretNames: string[];
};

export const NO_PROVIDER: Provider = { settings: {}, env: {}, secretNames: [] };

/** Claude Code runs a helper outside the sandbox and in the worktree, whose files an agent writes. */
function outsideWorktree(helper: string, home: string): string {
  return process.platform === "win32"
    ? `cd /d "${home}" && ${helper}`
    : `cd ${quote([home])} || exit\n${helper}`;
}

/** Throws a refusal if the file is broken. */
export function readProvider(sessionEnv: NodeJS.ProcessEnv): Provider {
  const found = readSettingsFile(userSettingsFile(sessionEnv), providerSchema);
  const { env, modelOverrides, ...helpers } = found;
  const variables = Object.entries(env ?? {}).filter(([name]) => !OURS.test(name));
  const commands = Object.entries(helpers).flatMap(([key, helper]) =>
    helper ? [[key, outsideWorktree(helper, userHome(sessionEnv))]] : [],
  );
  return {
    settings: { ...Object.fromEntries(commands), ...(modelOverrides && { modelOverrides }) },
    env: Object.fromEntries(variables.map(([name, value]) => [name, String(value)])),
    secretNames: variables
      .map(([name]) => name)
      .filter((name) => /^[A-Za-z_]\w*$/.test(name) && SECRET.test(name)),
  };
}
