// Puts the engine's concurrent steps in an order that the seed decides. Each git command really
// runs, one at a time, and its result is then held back until the simulation hands it over.
import { basename, isAbsolute } from "node:path";
import { setImmediate as nextLoop } from "node:timers/promises";
import { Git, type GitResult } from "../../../src/git/git";

type Call = {
  name: string;
  run(): Promise<GitResult>;
  resolve(result: Promise<GitResult>): void;
  reject(error: Error): void;
};

// oxlint-disable-next-line typescript/unbound-method -- it is put back, or called on a Git
const { attempt } = Git.prototype;

const RANDOM_PART = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=^mw-ignore-|\/landing-)\w+/g;

/** Also drops temporary names and random marks, which differ from run to run. */
function shortened(word: string) {
  const short = isAbsolute(word)
    ? basename(word)
    : word.replaceAll(/\b([\da-f]{7})[\da-f]{33}\b/g, "$1");
  return short.replaceAll(RANDOM_PART, "*");
}

/** A step that copies files yields whenever some real time has passed, and goes on in an immediate. */
const isFileWork = (resource: string) => /^(FSReq|CloseReq|Immediate)/.test(resource);

/** Afterwards every step has ended or waits for git, whichever way the disk was timed. */
async function fileWorkDone() {
  do await nextLoop();
  while (process.getActiveResourcesInfo().some(isFileWork));
}

export class GitTurns {
  #asked: Call[] = [];
  #held: { call: Call; result: Promise<GitResult> }[] = [];
  #death: Error | undefined;
  #onAsk = () => {};

  /** `onRun` may give a result, and the command then does not run. */
  constructor(private readonly onRun: (name: string) => GitResult | undefined) {
    const ask = (call: Call) => {
      if (this.#death) return call.reject(this.#death);
      this.#asked.push(call);
      this.#onAsk();
    };
    Git.prototype.attempt = function (args, options) {
      const name = [...args, "in", this.cwd].map(shortened).join(" ");
      const run = () => attempt.call(this, args, options);
      return new Promise((resolve, reject) => ask({ name, run, resolve, reject }));
    };
  }

  get heldCount() {
    return this.#held.length;
  }

  /** A step that waits for a parser asks for nothing meanwhile, and so can look as if it had ended. */
  nextAsk() {
    return new Promise<true>((resolve) => {
      this.#onAsk = () => resolve(true);
      if (this.#asked.length > 0) resolve(true);
    });
  }

  handOver(index: number) {
    for (const { call, result } of this.#held.splice(index, 1)) call.resolve(result);
  }

  /** Runs the commands asked for since the last turn, unless their engine has died meanwhile. */
  async runAsked(isAlive: () => boolean) {
    await fileWorkDone();
    if (!isAlive()) return;
    for (const call of this.#asked.splice(0).toSorted((a, b) => a.name.localeCompare(b.name))) {
      const given = this.onRun(call.name);
      const result = given ? Promise.resolve(given) : call.run();
      await Promise.allSettled([result]);
      this.#held.push({ call, result });
    }
  }

  /** A dead engine hears no result, and starts no command until its last step has ended. */
  async abandon(death: Error, stepsEnded: () => Promise<void>) {
    this.#death = death;
    const held = this.#held.splice(0).map(({ call }) => call);
    for (const call of [...held, ...this.#asked.splice(0)]) call.reject(death);
    await fileWorkDone();
    await stepsEnded();
    await fileWorkDone();
    this.#death = undefined;
  }

  restore() {
    Git.prototype.attempt = attempt;
  }
}
