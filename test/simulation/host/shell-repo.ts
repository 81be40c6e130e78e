// A repository in which the operator or an agent runs git, through the long-lived shell.
import { Repo } from "../../support/machine";
import { runInShell } from "./git-shell";

export class ShellRepo extends Repo {
  constructor(
    path: string,
    private readonly environment: NodeJS.ProcessEnv,
  ) {
    super(path, environment);
  }

  override git(...args: string[]) {
    return this.gitWithInput(undefined, ...args);
  }

  gitWithInput(input: string | undefined, ...args: string[]) {
    const options = { cwd: this.path, env: this.environment, input };
    const { code, stdout, stderr } = runInShell(["git", ...args], options);
    if (code !== 0) throw new Error(`git ${args.join(" ")} failed: ${String(stderr)}`);
    return String(stdout).trim();
  }
}
