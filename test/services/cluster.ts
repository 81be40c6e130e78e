// A shop whose sessions go to workers. Each test has its own task queue on the suite's one server.
import { randomUUID } from "node:crypto";
import { needs } from "../support/needs";
import type { Phone } from "../support/phone";
import type { Turn } from "../support/scripted-agents";
import type { Repo } from "../support/machine";
import { Shop } from "../support/shop";
import { exchangeIn, Program, TemporalServer, Worker } from "../support/temporal";

type Options = Parameters<Shop["open"]>[0] & { executor?: object; phone?: Phone };

class Cluster {
  readonly workers: Worker[] = [];
  readonly #programs: Program[] = [];
  exchange: Repo;
  executor: Record<string, unknown>;

  constructor(
    readonly server: TemporalServer,
    private readonly sdk: string,
    readonly phone?: Phone,
    readonly shop = phone?.shop ?? new Shop(),
  ) {}

  async open({ executor, settings, ...options }: Options = {}) {
    this.exchange = exchangeIn(this.shop.machine);
    this.executor = {
      address: this.server.address,
      taskQueue: `test-${randomUUID()}`,
      remote: this.exchange.path,
      ...executor,
    };
    const all = { ...options, settings: { executor: this.executor, ...settings } };
    await (this.phone ?? this.shop).open(all);
    return this;
  }

  /** It is not started yet. */
  worker(name: string, settings?: object) {
    const worker = new Worker(name, this.sdk, {
      executor: this.executor,
      sandbox: { mode: "off" },
      channels: { puppet: { runner: "command", command: this.shop.agents.command } },
      models: { puppet: { channel: "puppet", id: "puppet-1" } },
      ...settings,
    });
    this.workers.push(worker);
    return worker;
  }

  workerOf({ cwd }: Pick<Turn, "cwd">) {
    return this.workers.find((worker) => worker.holds(cwd));
  }

  /** A command of the operator's that keeps running. */
  cli(...args: string[]) {
    const program = Program.cli(this.shop.machine, this.shop.repo.path, ...args);
    this.#programs.push(program);
    return program;
  }

  runRefs() {
    return this.exchange.git("for-each-ref", "--format=%(refname)", "refs/millwright/runs");
  }

  async close() {
    for (const program of this.#programs) await program.kill();
    try {
      await (this.phone ?? this.shop).close();
    } finally {
      for (const worker of this.workers) await worker.close();
    }
  }
}

/** Returns the function that opens a cluster, which is closed after each test. */
export function clusters() {
  const opened: Cluster[] = [];
  let server: TemporalServer | undefined;
  let sdk: string;
  before(async function () {
    sdk = needs(this, "temporal-worker");
    server = new TemporalServer(needs(this, "temporal"));
    await server.start();
  });
  afterEach(async function () {
    for (const cluster of opened.splice(0)) {
      if (this.currentTest?.isFailed())
        for (const { name, program } of cluster.workers)
          console.error(`${name}:\n${program?.output}`);
      await cluster.close();
    }
  });
  after(() => server?.close());
  return async ({ phone, ...options }: Options = {}) => {
    const cluster = await new Cluster(server, sdk, phone).open(options);
    opened.push(cluster);
    return cluster;
  };
}
