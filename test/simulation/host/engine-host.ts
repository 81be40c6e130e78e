// Runs the production engine one turn at a time, kills it, and starts the next one.
import type { HomeContext } from "../../../src/engine/state/context";
import { stopMappers } from "../../../src/engine/map/refresh";
import { Engine } from "../../../src/engine/tick/engine";
import { GitTurns } from "./git-turns";
import type { Journal } from "../journal";
import { death, Life, killableContext } from "./killable-context";

type Process = { life: Life; context: HomeContext; engine?: Engine };

export class EngineHost {
  readonly #git: GitTurns;
  readonly #faults: unknown[] = [];
  #process: Process | undefined;
  #startsAtTurn = 0;
  #tickIsDue = false;
  /** It runs on across a restart, so recovery is killed too. */
  #risksLeft = Infinity;
  #launchesLeft = Infinity;

  constructor(
    private readonly context: HomeContext,
    private readonly journal: Journal,
    private readonly order: number[],
    private readonly onWrite: () => void,
  ) {
    this.#git = new GitTurns((name) => {
      journal.tell(`  git ${name}`);
      // Only this command writes the files of a landing.
      if (!journal.isDiskFull || !name.startsWith("read-tree -m")) return undefined;
      journal.count("disk full while landing");
      return { code: 128, stdout: "", stderr: "fatal: No space left on device" };
    });
  }

  /** A signal, or the slow timer. */
  wake() {
    this.#tickIsDue = true;
  }

  /** Each write has two instants: before its commit and after. */
  dieAtInstant(count: number) {
    this.#risksLeft = count;
    this.#launchesLeft = Infinity;
  }

  /** The session is then on record, and has not started. Few of the counted instants fall there. */
  dieAtLaunch() {
    this.#launchesLeft = 1;
  }

  async kill(downTurns: number) {
    if (!this.#process) return;
    const isLanding = this.context.store.projects.all().some(({ intent }) => intent);
    this.journal.count(isLanding ? "crash while moving trunk" : "crash elsewhere");
    await this.#bury(this.#process);
    this.#startsAtTurn = this.journal.turn + downTurns;
  }

  async close() {
    if (this.#process) await this.#bury(this.#process);
    this.#git.restore();
  }

  /** One tick, or one result from git. Returns false if the engine is at rest. */
  async turn() {
    if (this.journal.turn < this.#startsAtTurn) return true;
    const process = (this.#process ??= this.#newProcess());
    const { life } = process;
    const pick = this.order[this.journal.turn % this.order.length]!;
    const { heldCount } = this.#git;
    const ticks = heldCount === 0 || (this.#tickIsDue && pick % 2 === 0);
    if (ticks) this.#tick(process);
    else this.#git.handOver(Math.floor(pick / 2) % heldCount);

    await this.#git.runAsked(() => !life.isOver);
    if (this.#faults.length > 0) throw this.#faults[0];
    if (life.isOver) await this.kill(pick);
    if (life.isOver || !ticks || this.#tickIsDue || this.#git.heldCount > 0) return true;
    const isQuiet = Promise.resolve(process.engine?.quiet()).then(() => false);
    return Promise.race([isQuiet, this.#git.nextAsk()]);
  }

  #newProcess(): Process {
    const life = new Life(
      () => --this.#risksLeft === 0,
      () => --this.#launchesLeft === 0,
    );
    const onChange = () => {
      this.wake();
      this.onWrite();
    };
    return { life, context: killableContext(this.context, life, onChange) };
  }

  #tick(process: Process) {
    const onError = (error: unknown) => {
      if (!process.life.isOver) this.#faults.push(error);
    };
    this.#tickIsDue = false;
    try {
      process.engine ??= new Engine(process.context, { onProgress: () => this.wake(), onError });
      process.engine.tick();
    } catch (error) {
      onError(error);
    }
  }

  async #bury({ life, context, engine }: Process) {
    life.isOver = true;
    await this.#git.abandon(death, async () => {
      // A step that hears its git fail starts the map's parser, which a real death takes along.
      await stopMappers(context);
      await engine?.quiet();
    });
    context.close();
    this.#process = undefined;
  }
}
