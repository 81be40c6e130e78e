// Finds the checks among the targets of make, just, Task and mise.
import { type Checkout, type Detected, namesCheck } from "../core/toolchains/toolchain";

/** A match's first group is a target's name. */
const TASK_RUNNERS = [
  {
    program: "make",
    files: ["GNUmakefile", "Makefile", "makefile"],
    target: /^([\w-]+) *:(?!=)/gm,
  },
  {
    program: "just",
    files: ["justfile", "Justfile", ".justfile"],
    target: /^@?([\w-]+)(?: +\*\w+)? *:(?!=)/gm,
  },
  { program: "task", files: ["Taskfile.yml", "Taskfile.yaml"], target: /^ {2}([\w:-]+):\s*$/gm },
  { program: "mise run", files: ["mise.toml", ".mise.toml"], target: /^\[tasks\."?([\w:-]+)/gm },
];

const USUAL_TARGETS = ["lint", "typecheck", "check", "test"];

export function detectTaskRunners({ has, read }: Checkout): (Detected & { file: string })[] {
  return TASK_RUNNERS.flatMap(({ program, files, target }) => {
    const file = files.find(has);
    if (!file) return [];
    const targets = [...read(file).matchAll(target)].map(([, name]) => name);
    const usual = USUAL_TARGETS.filter((name) => targets.includes(name));
    const adopt: Detected["adopt"] = (command) => {
      const name = command.slice(program.length + 1);
      const isTarget = command.startsWith(`${program} `) && targets.includes(name);
      return isTarget && namesCheck(name) ? { name, command } : undefined;
    };
    const checks = Object.fromEntries(usual.map((name) => [name, `${program} ${name}`]));
    return { name: program.replace(" run", ""), file, checks, adopt, hosts: [] };
  });
}
