// An editor with a profile of its own, for `npm start` and the editor tests.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "telemetry.telemetryLevel": "off",
};

/** These would make code-server join another editor, or listen or sign in another way. */
const STEERS_CODE_SERVER = /^(VSCODE_|CODE_SERVER_|PORT$|(HASHED_)?PASSWORD$)/;

/** Makes the profile, and returns the arguments that point an editor at it. */
export function createProfile(folder, settings = {}) {
  mkdirSync(join(folder, "data", "User"), { recursive: true, mode: 0o700 });
  const text = JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2);
  writeFileSync(join(folder, "data", "User", "settings.json"), text);
  return ["--user-data-dir", join(folder, "data"), "--extensions-dir", join(folder, "extensions")];
}

function addressFrom(server) {
  return new Promise((resolve, reject) => {
    const said = [];
    for (const input of [server.stdout, server.stderr]) {
      createInterface({ input }).on("line", (line) => {
        const address = /HTTP server listening on (http:\/\/\S+?)\/?$/.exec(line)?.[1];
        if (address) resolve(address);
        else if (said.length < 20) said.push(line);
      });
    }
    server.on("error", reject);
    server.on("close", () => reject(new Error(`code-server stopped:\n${said.join("\n")}`)));
  });
}

/** Serves on loopback, by default on a free port. Only a test may pass a null password: the editor has a shell. */
export async function startCodeServer({
  program,
  folder,
  settings,
  vsix,
  env,
  password,
  port = 0,
  flags = [],
}) {
  const profile = createProfile(folder, settings);
  const config = join(folder, "code-server.yaml");
  const auth = password === null ? { auth: "none" } : { auth: "password", password };
  const text = JSON.stringify({ "bind-addr": `127.0.0.1:${port}`, ...auth });
  writeFileSync(config, text, { mode: 0o600 });

  const kept = Object.entries(env).filter(([name]) => !STEERS_CODE_SERVER.test(name));
  // It runs on the Node that lies beside it.
  const path = [dirname(program), env.PATH].join(delimiter);
  const options = { cwd: folder, env: { ...Object.fromEntries(kept), PATH: path } };
  const args = [...profile, "--config", config];
  if (vsix) {
    // conda-forge's launcher splits its arguments at spaces, which a checkout's path may have.
    copyFileSync(vsix, join(folder, "millwright.vsix"));
    execFileSync(program, [...args, "--install-extension", "millwright.vsix"], options);
  }

  args.push("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust");
  const server = spawn(program, [...args, ...flags], { ...options, detached: true });
  const exited = once(server, "close");
  return {
    address: await addressFrom(server),
    exited,
    async stop() {
      // The whole group: the launcher is a shell script, and passes no signal on.
      if (server.exitCode === null && server.signalCode === null) process.kill(-Number(server.pid));
      await exited;
    },
  };
}
