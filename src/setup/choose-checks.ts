// Decides which of a project's commands become checks, and says why the others do not.
import { slug } from "../core/text";
import { type Check, type Detected, inFolder, type LeftOut } from "../core/toolchains/toolchain";
import { afterVariables, looksLikeCheck, type ProjectCommand } from "./shell-commands";

/** `file` is a task runner's. */
export type Tool = Detected & { folder: string; file?: string };

export type ProposedCheck = Check & {
  /** The file that runs it. Absent for a toolchain's usual check. */
  source?: string;
  /** The toolchain's usual command, which this one stands in for. */
  usual?: string;
  /** It is the project's main tests, so it is never left out unasked. */
  isMainTest: boolean;
};

/** Checks stop at the first failure, so the cheap ones go first. Tests may need what is built. */
function rank(check: Check): number {
  return isTest(check) ? 2 : Number(/build|compile/.test(check.name));
}

export const isTest = ({ name }: Pick<Check, "name">): boolean => /test|unit|spec/.test(name);

const MAX_NAME_WORDS = 10;

class Choice {
  readonly checks = new Map<string, ProposedCheck>();
  readonly leftOut = new Map<string, string>();
  readonly #hasSeveral: boolean;

  constructor(private readonly tools: Tool[]) {
    this.#hasSeveral = tools.filter(({ file }) => !file).length > 1;
  }

  #nameOf({ name, folder }: Tool, check: string): string {
    if (!this.#hasSeveral) return check;
    const isAlone = this.tools.filter((tool) => tool.folder === folder).length === 1;
    const place = folder === "." ? [] : [slug(folder, MAX_NAME_WORDS)];
    return [...place, ...(isAlone && folder !== "." ? [] : [name]), check].join("-");
  }

  addUsual(tool: Tool): void {
    for (const { command, because } of tool.leftOut ?? [])
      this.leftOut.set(inFolder(tool.folder, command), because);
    for (const [check, run] of Object.entries(tool.checks)) {
      const name = this.#nameOf(tool, check);
      const command = inFolder(tool.folder, run);
      this.checks.set(name, { name, command, isMainTest: /(^|-)test$/.test(check) });
    }
  }

  consider(found: ProjectCommand): void {
    const { folder, source, unfit } = found;
    const said = inFolder(folder, found.command);
    const near = this.tools.filter((tool) => tool.folder === folder);
    const tools = near.length > 0 ? near : this.tools.filter((tool) => tool.folder === ".");
    const { lead, rest } = afterVariables(found.command);
    const tool = tools.find((one) => one.adopt?.(rest));
    const check = tool?.adopt?.(rest);
    if (!tool || !check) {
      if (looksLikeCheck(found) && !this.leftOut.has(said))
        this.leftOut.set(said, unfit ?? "it is no usual check of its toolchain");
      return;
    }
    // In one folder of a project it checks less, so it stands in for nothing.
    const part = folder === tool.folder ? "" : `${slug(folder, MAX_NAME_WORDS)}-`;
    const command = inFolder(folder, lead + check.command);
    const plain = this.#nameOf(tool, part + check.name);
    // Nobody has read a target's recipe, so it runs beside the toolchain's check.
    const isBeside =
      tool.file &&
      source !== tool.file &&
      this.checks.has(plain) &&
      this.checks.get(plain)?.command !== command;
    const name = isBeside ? `${tool.name}-${plain}` : plain;
    const known = this.checks.get(name);
    if (known?.command === command) this.checks.set(name, { source, ...known });
    else if (unfit) this.leftOut.set(said, unfit);
    else if (known && (known.source ?? source === tool.file))
      this.leftOut.set(said, `the check "${name}" is another form of it`);
    else {
      const { command: usual, isMainTest = false } = known ?? {};
      this.checks.set(name, { name, command, source, usual, isMainTest });
    }
  }
}

/** What CI and the hooks run stands in for a toolchain's usual check of the same name. */
export function chooseChecks(
  tools: Tool[],
  commands: ProjectCommand[],
): { checks: ProposedCheck[]; leftOut: LeftOut[] } {
  const choice = new Choice(tools);
  for (const tool of tools) if (!tool.file) choice.addUsual(tool);
  const hasUsual = choice.checks.size > 0;
  for (const tool of tools) if (tool.file && !hasUsual) choice.addUsual(tool);
  for (const command of commands) choice.consider(command);
  for (const { file, folder, checks } of tools) {
    for (const command of Object.values(checks))
      if (file) choice.consider({ command, source: file, folder });
  }
  const chosen = [...choice.checks.values()].toSorted((one, other) => rank(one) - rank(other));
  const hasMainTest = chosen.some(({ isMainTest }) => isMainTest);
  const checks = hasMainTest ? chosen : chosen.map((one) => ({ ...one, isMainTest: isTest(one) }));
  const leftOut = [...choice.leftOut]
    .filter(([command]) => !checks.some((check) => check.command === command))
    .map(([command, because]) => ({ command, because }));
  return { checks, leftOut };
}
