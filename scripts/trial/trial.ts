// Sets one real repository up with `init --yes`, and replays its last commits as tasks.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import * as z from "zod";
import { readProjectConfig } from "../../src/config/project-config";
import { messageOf } from "../../src/core/refusal";
import { allowedEnvironment } from "../../src/sessions/host-environment";

export type Trial = {
  /** The newest of the commits. */
  commit: string;
  checks: string[];
  landed: number;
  ballots: number;
  seconds: number;
  /** Why the first task that did not land did not. */
  because: string | null;
};

export const CLI = join(__dirname, "..", "..", "dist", "bin", "millwright.js");

/** The builder writes the real commit's files, and each reviewer approves. No model is called. */
const AGENT = `cat > /dev/null
case $MILLWRIGHT_ROLE in
builder) patch="$(dirname "$0")/$MILLWRIGHT_TASK.patch"
  git apply --reverse --check "$patch" 2> /dev/null || git apply --whitespace=nowarn "$patch" ;;
reviewer | juror) echo '{"output":{"verdict":"APPROVED","findings":[]}}' > "$MILLWRIGHT_RESULT" ;;
*) exit 1 ;;
esac
`;

const taskSchema = z.object({ id: z.number(), state: z.string(), reason: z.string().nullish() });
const ballotsSchema = z.array(
  z.object({ id: z.number(), colour: z.string(), options: z.array(z.object({ id: z.string() })) }),
);

/** Only the channels differ from the defaults. */
function settings(agent: string): object {
  const channel = { runner: "command", command: ["sh", agent] };
  const builder = ["builder"];
  return {
    channels: { one: channel, two: channel },
    models: {
      builder: { channel: "one", id: "builder", lineage: "a" },
      reviewer: { channel: "two", id: "reviewer", lineage: "b" },
    },
    routing: {
      small: builder,
      medium: builder,
      large: builder,
      review: ["reviewer"],
      judge: ["reviewer"],
    },
  };
}

/** Its home is empty, so the toolchains that lie in the real one are named. */
export function environmentIn(folder: string): NodeJS.ProcessEnv {
  return {
    RUSTUP_HOME: join(homedir(), ".rustup"),
    PYENV_ROOT: join(homedir(), ".pyenv"),
    ...allowedEnvironment(process.env),
    // `npm run` has put this project's own programs on it.
    PATH: process.env.PATH?.split(delimiter)
      .filter((one) => !one.endsWith("node_modules/.bin"))
      .join(delimiter),
    HOME: join(folder, "home"),
    MILLWRIGHT_HOME: join(folder, "millwright"),
  };
}

/** Leaves the checkout before the last `count` commits, and a patch for each. Gives them oldest first. */
function rewind(clone: string, folder: string, count: number): string[] {
  const git = (...args: string[]): Buffer =>
    execFileSync("git", args, { cwd: join(folder, "checkout"), maxBuffer: 2 ** 28 });
  execFileSync("git", ["clone", "--quiet", clone, join(folder, "checkout")]);
  // With a path, commits that change nothing are passed over.
  const log = git("log", "--first-parent", "--format=%H", `--max-count=${count}`, "--", ".");
  const commits = log.toString().trim().split("\n").toReversed();
  for (const [at, commit] of commits.entries()) {
    const patch = git("diff", "--binary", `${commit}^`, commit);
    writeFileSync(join(folder, "agent", `${at + 1}.patch`), patch);
  }
  git("reset", "--quiet", "--hard", `${commits[0]}^`);
  // The later commits go with the remote. Some checks read its address, so that comes back.
  git("remote", "remove", "origin");
  const address = git("-C", clone, "config", "--default", clone, "remote.origin.url");
  git("remote", "add", "origin", address.toString().trim());
  return commits;
}

export function tryRepository(clone: string, folder: string, count: number): Trial {
  const startedAtMs = Date.now();
  for (const name of ["agent", "home", "millwright"]) mkdirSync(join(folder, name));
  const agent = join(folder, "agent", "agent.sh");
  const files = {
    "agent/agent.sh": AGENT,
    // It makes the folder the agent's package, which its sandbox may read.
    "agent/package.json": "{}",
    "home/.gitconfig": "[user]\nname = Trial\nemail = trial@example.invalid\n",
    "millwright/settings.yaml": JSON.stringify(settings(agent)),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const commits = rewind(clone, folder, count);

  const cwd = join(folder, "checkout");
  const run = (...args: string[]): string => {
    const options = { cwd, env: environmentIn(folder), encoding: "utf8" } as const;
    const { status, stdout, stderr, error } = spawnSync(process.execPath, [CLI, ...args], options);
    if (error) throw error;
    writeFileSync(join(folder, "log"), `$ ${args.join(" ")}\n${stdout}${stderr}`, { flag: "a" });
    if (status !== 0) throw new Error(`${args[0]}: ${stderr.split("\n")[0]}`);
    return stdout;
  };
  const json = (...args: string[]): unknown => JSON.parse(run(...args, "--json"));
  const trial = { commit: commits.at(-1) ?? "", landed: 0, ballots: 0 };

  /** Gives why it did not land, or null. */
  const replay = (commit: string): string | null => {
    const subject = execFileSync("git", ["log", "-1", "--format=%s", commit], { cwd });
    const title = subject.toString().trim().slice(0, 100);
    const { id } = taskSchema.parse(JSON.parse(run("add", "--json", "--", title)));
    for (;;) {
      run("run", "--until-idle");
      const task = taskSchema.parse(json("show", String(id)));
      if (task.state === "done") return null;
      const ballot = ballotsSchema
        .parse(json("ballots"))
        .find(
          ({ colour, options }) => colour === "red" && options.some((one) => one.id === "approve"),
        );
      if (!ballot) return `${commit.slice(0, 8)}: ${task.reason}`;
      run("vote", String(ballot.id), "approve");
      trial.ballots += 1;
    }
  };

  let because: string | null = null;
  let checks: string[] = [];
  try {
    run("init", "--yes");
    checks = Object.keys(readProjectConfig(cwd).checks);
    for (const commit of commits) {
      because = replay(commit);
      if (because !== null) break;
      trial.landed += 1;
    }
  } catch (error) {
    because = messageOf(error);
  }
  return { ...trial, checks, because, seconds: Math.round((Date.now() - startedAtMs) / 1000) };
}
