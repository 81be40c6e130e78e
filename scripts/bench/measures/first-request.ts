import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { claudeBinary, startScriptedModel, type Step } from "../../../test/support/scripted-model";
import type { Figure } from "../figure";
import { Rig } from "../rig";

const TASK_TEXT = "Add a greeting";
const MADE_UP_KEY = "made-up-key-for-the-bench";
/** With code in the project, the builder gets a slice of the map and its tools. */
const FILES = { "greeting.js": "export const greeting = '';\n" };

/** The size of the first request that `run` sends to a scripted model, less the task's text. */
async function firstRequestKb(reply: Step, run: (url: string) => Promise<void>): Promise<number> {
  const model = await startScriptedModel(() => reply);
  await run(model.url).finally(() => model.close());
  const raw = model.requests[0]?.raw;
  if (!raw?.includes(TASK_TEXT)) throw new Error("Claude Code did not send the task.");
  return (Buffer.byteLength(raw) - Buffer.byteLength(TASK_TEXT)) / 1000;
}

async function runBuilder(rig: Rig, baseUrl: string): Promise<void> {
  rig.machine.env.BENCH_KEY = MADE_UP_KEY;
  rig.machine.settings({
    channels: { claude: { runner: "claude", path: claudeBinary, baseUrl, keyEnv: "BENCH_KEY" } },
  });
  const id = rig.add(TASK_TEXT);
  await rig.startEngine();
  await rig.settle();
  const { build, wait } = rig.context.store.tasks.get(id);
  if (!build.report) throw new Error(`The builder did not report. ${wait?.because}`);
}

async function runDefault(rig: Rig, baseUrl: string): Promise<void> {
  const settings = JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true } });
  const running = promisify(execFile)(claudeBinary, ["-p", TASK_TEXT, "--settings", settings], {
    cwd: rig.repo.path,
    timeout: 60_000,
    env: {
      ...rig.machine.env,
      TMPDIR: rig.machine.root,
      ANTHROPIC_BASE_URL: baseUrl,
      ANTHROPIC_API_KEY: MADE_UP_KEY,
      // The scripted model is all that it may talk to.
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
  });
  running.child.stdin?.end();
  await running;
}

export async function firstRequest(): Promise<Figure[]> {
  const [plain, ourRig] = [await Rig.open(FILES), await Rig.open(FILES)];
  const report = { tool: "StructuredOutput", input: { status: "escalate", summary: "Measured." } };
  const baseline = await firstRequestKb({ text: "Done." }, (url) => runDefault(plain, url));
  const ours = await firstRequestKb(report, (url) => runBuilder(ourRig, url));
  const title = "Claude Code's first request";
  return [{ title, unit: "KB", ours, baseline, target: { ratio: 0.6 } }];
}
