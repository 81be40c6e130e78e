// A context whose process can die at any write, and does nothing at all afterwards.
import type * as z from "zod";
import { type HomeContext, storeFile } from "../../../src/engine/state/context";
import type { Executor } from "../../../src/sessions/executors/executor";
import { Database } from "../../../src/store/database";
import { storeOver } from "../../../src/store/store";

export const death = new Error("The engine was killed.");

export class Life {
  isOver = false;

  constructor(
    private readonly diesNow: () => boolean,
    readonly diesAtLaunch: () => boolean,
  ) {}

  require() {
    if (this.isOver) throw death;
  }

  /** An instant just before or just after a write. */
  risk() {
    this.isOver ||= this.diesNow();
    this.require();
  }
}

class KillableDatabase extends Database {
  #isInside = false;
  #hasWritten = false;

  constructor(
    file: string,
    onChange: () => void,
    private readonly life: Life,
  ) {
    super(file, onChange);
  }

  override transaction<T>(work: () => T): T {
    this.life.require();
    if (this.#isInside) return work();
    const riskIfWritten = (result: T) => {
      if (this.#hasWritten) this.life.risk();
      return result;
    };
    this.#isInside = true;
    this.#hasWritten = false;
    try {
      return riskIfWritten(super.transaction(() => riskIfWritten(work())));
    } finally {
      this.#isInside = false;
    }
  }

  override write(sql: string, ...values: unknown[]) {
    return this.transaction(() => {
      this.#hasWritten = true;
      return super.write(sql, ...values);
    });
  }

  override all<T>(row: z.ZodType<T>, sql: string, ...values: unknown[]) {
    this.life.require();
    return super.all(row, sql, ...values);
  }

  override first<T>(row: z.ZodType<T>, sql: string, ...values: unknown[]) {
    this.life.require();
    return super.first(row, sql, ...values);
  }
}

function killableExecutor(executor: Executor, life: Life): Executor {
  const whileAlive = () => {
    life.require();
    return executor;
  };
  return {
    // To die just before this is to die just after the write that records the session.
    async start(id, spec, secrets, hidden) {
      life.isOver ||= life.diesAtLaunch();
      const started = whileAlive().start(id, spec, secrets, hidden);
      life.risk();
      await started;
    },
    poll: async (id) => whileAlive().poll(id),
    meter: (id) => whileAlive().meter(id),
    stop: (id) => whileAlive().stop(id),
    say: (id, note) => whileAlive().say(id, note),
    discard: async (id) => whileAlive().discard(id),
  };
}

/** Another process's hold on the same home as `line`, with a connection of its own. */
export function killableContext(
  context: HomeContext,
  life: Life,
  onChange: () => void,
): HomeContext {
  const database = new KillableDatabase(storeFile(context.home), onChange, life);
  return {
    ...context,
    store: storeOver(database),
    executor: killableExecutor(context.executor, life),
    close: () => database.close(),
  };
}
