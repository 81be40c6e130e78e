// Where Claude Code is, and whether it is new enough.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Obstacle, unlessBroken } from "../../../core/refusal";
import { findProgram } from "../../find-program";
import { ask } from "../../preflight";

/** The oldest that the tests of sessions have passed on. 2.1.285 hides a sandbox that has failed. */
const OLDEST = "2.1.345";

const EDITORS =
  `.vscode .vscode-server .vscode-insiders .vscode-oss .cursor .cursor-server .windsurf
  .local/share/code-server`.split(/\s+/);

const newerFirst = (a: string, b: string): number => b.localeCompare(a, "en", { numeric: true });

/** Its folder's name changes with each update, so it is looked for each time. */
function inEditorExtensions(home: string): string[] {
  const found = EDITORS.flatMap((editor) => {
    const folder = join(home, editor, "extensions");
    return (unlessBroken(() => readdirSync(folder)) ?? [])
      .filter((name) => name.startsWith("anthropic.claude-code-"))
      .map((name) => ({ name, file: join(folder, name, "resources", "native-binary", "claude") }));
  });
  return found.toSorted((a, b) => newerFirst(a.name, b.name)).map(({ file }) => file);
}

/** `program` as the settings give it, unless that is the default and is not on the PATH. */
export function claudePath(program: string, env: NodeJS.ProcessEnv): string {
  const home = env.HOME ?? env.USERPROFILE;
  if (program !== "claude" || !home || findProgram(program, env.PATH)) return program;
  const others = [join(home, ".local", "bin", "claude"), ...inEditorExtensions(home)];
  return others.map((file) => findProgram(file)).find(Boolean) ?? program;
}

export function claudeMissing(program: string): Obstacle {
  return {
    because: `Claude Code was not found: there is no program ${program}.`,
    next:
      "Install it with `npm install -g @anthropic-ai/claude-code`, " +
      "or set the channel's path in Millwright's settings.yaml.",
  };
}

/** The version is undefined if the program does not give one as Claude Code does. */
export async function claudeVersion(
  file: string,
  env: Record<string, string>,
): Promise<{ version?: string; errorText: string } | Obstacle> {
  const { stdout, errorText } = await ask(file, ["--version"], env);
  const version = /^\d+\.\d+\.\d+/m.exec(stdout)?.[0];
  if (!version || newerFirst(version, OLDEST) <= 0) return { version, errorText };
  return {
    because: `Claude Code ${version} is too old: Millwright needs ${OLDEST} or later.`,
    next: "Run `claude update`, or update its editor extension.",
  };
}
