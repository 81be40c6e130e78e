// Opens the demo in the best editor to be had, in a throwaway profile.
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import { createProfile, startCodeServer } from "./editor-profile.mjs";
import { ensureTool, installCommand } from "./tools.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const cli = join(root, "dist", "bin", "millwright.js");
const vsix = join(root, "millwright.vsix");
const MAC_CODE = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";

function findDesktop() {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform === "linux" && !DISPLAY && !WAYLAND_DISPLAY) return undefined;
  // In a remote window or in WSL, `code` only talks to an editor on another system.
  const isLocal = (path) => !/remote-cli|^\/mnt\/\w\//.test(path);
  const onPath = which.sync("code", { all: true, nothrow: true }) ?? [];
  return [...onPath, MAC_CODE].filter(isLocal).find((path) => existsSync(path));
}

function run(script) {
  console.log("Building the extension…");
  execSync(`npm run --silent ${script}`, { cwd: root, stdio: ["ignore", "ignore", "inherit"] });
}

function prepareDemo() {
  return execFileSync(process.execPath, [cli, "demo", "--prepare"], { encoding: "utf8" }).trim();
}

function openOnDesktop(code, folder) {
  run("build");
  const args = [...createProfile(folder), "--disable-workspace-trust", "--new-window"];
  args.push("--extensionDevelopmentPath", root, prepareDemo());
  // On Windows it is a batch file, which only a shell can start.
  const shell = process.platform === "win32";
  const [program, ...rest] = [code, ...args].map((word) => (shell ? `"${word}"` : word));
  const { status } = spawnSync(program, rest, { shell, stdio: "inherit" });
  if (status === 0) console.log("The demo is opening in VS Code, in a profile of its own.");
  process.exitCode = status ?? 1;
}

async function openInBrowser(program, folder) {
  run("package");
  const password = randomBytes(12).toString("hex");
  const demo = prepareDemo();
  const server = await startCodeServer({ program, folder, vsix, env: process.env, password });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.stop());
  console.log(`\nOpen      ${server.address}/?folder=${encodeURIComponent(demo)}`);
  console.log(
    `Password  ${password}\n\nThe demo starts when you open it. Ctrl+C stops the editor.`,
  );
  await server.exited;
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

function runInTerminal() {
  run("build");
  console.log("No editor was found, so the demo runs here. To see it in one, install VS Code or:");
  console.log(`  ${installCommand("code-server")}\n`);
  process.exitCode = spawnSync(process.execPath, [cli, "demo"], { stdio: "inherit" }).status ?? 1;
}

const newProfileFolder = () => mkdtempSync(join(tmpdir(), "millwright-"));
const desktop = findDesktop();
const codeServer = desktop ? undefined : ensureTool("code-server");
if (desktop) openOnDesktop(desktop, newProfileFolder());
else if (codeServer) await openInBrowser(codeServer, newProfileFolder());
else runInTerminal();
