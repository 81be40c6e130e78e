// Shows a task's sessions live. Leaving only detaches.
import { setTimeout as sleep } from "node:timers/promises";
import { billingLabel } from "../core/billing-words";
import { Refusal } from "../core/refusal";
import type { Activity } from "../core/workflows/session";
import { operate } from "../engine/api/commands/table";
import {
  followSession,
  sessionsOf,
  type SessionView,
  TERMINAL_MARK,
} from "../engine/api/views/activity";
import { showTask, summaryOfTask } from "../engine/api/views/tasks";
import type { HomeContext } from "../engine/state/context";
import { present } from "../engine/state/presence";
import { nextSignal } from "../system/signal";
import { withProject } from "./context";
import { warnOfNoEngine } from "./engine-notice";
import { Keyboard } from "./keyboard";
import { indented, type Style, styled } from "./output";
import { printRow } from "./tasks";

const LOOK_FOR_WINDOWS_MS = 3000;

const looks: Record<Activity["kind"], { mark: string; style: Style }> = {
  speech: { mark: "", style: "reset" },
  tool: { mark: "▸ ", style: "cyan" },
  result: { mark: "  ", style: "dim" },
  error: { mark: "✗ ", style: "red" },
  output: { mark: "", style: "reset" },
  operator: { mark: "You: ", style: "magenta" },
  notice: { mark: "· ", style: "yellow" },
};

async function showSession(
  context: Pick<HomeContext, "home" | "now" | "store">,
  session: SessionView,
  keyboard: Keyboard,
): Promise<void> {
  const by = session.model === null ? "" : ` with ${session.model}`;
  keyboard.print(`\n${styled("bold", `── ${session.activity}${by}`)}`);
  if (session.account !== null) keyboard.print(styled("dim", `${billingLabel(session.account)}.`));
  const onActivity = ({ kind, text }: Activity): void => {
    const { mark, style } = looks[kind];
    keyboard.print(styled(style, mark + indented(text.trimEnd(), mark.length)));
  };
  await followSession(context, session.id, onActivity, keyboard.detached);
}

/** Shows the latest session and each later one, until the task waits or ends. */
async function followTask(context: HomeContext, id: number, keyboard: Keyboard): Promise<void> {
  let nextId = sessionsOf(context, id).at(-1)?.id ?? 0;
  while (!keyboard.detached.aborted) {
    const { state } = summaryOfTask(context, id);
    const session = sessionsOf(context, id).find((candidate) => candidate.id >= nextId);
    if (session) {
      await showSession(context, session, keyboard);
      nextId = session.id + 1;
    } else if (state === "queued" || state === "running" || state === "landing") {
      await nextSignal(context.home.signals);
    } else {
      keyboard.print("");
      return printRow(summaryOfTask(context, id));
    }
  }
}

/** A window that closes while one of its terminals is starting leaves that terminal running. */
async function untilWindowsClose({ home }: HomeContext, { detached }: Keyboard): Promise<void> {
  while (!detached.aborted && present(home, "window").length > 0)
    await sleep(LOOK_FOR_WINDOWS_MS, undefined, { signal: detached }).catch(() => undefined);
}

export function attach(id: number, options: { session?: number }): Promise<void> {
  return withProject(async (context, projectId) => {
    const { title } = showTask(context, projectId, id);
    warnOfNoEngine(context, projectId);
    const only = sessionsOf(context, id).find((session) => session.id === options.session);
    if (options.session !== undefined && !only) {
      throw new Refusal(
        `#${id} has no session ${options.session}.`,
        "Leave out --session to watch its latest.",
      );
    }
    const keyboard = new Keyboard({
      send: (text) => operate(context, projectId, "say", { id, text }).said,
      // With --session this is an editor terminal, into which other extensions may type Ctrl+C.
      detachesOnInterrupt: only === undefined,
    });
    try {
      keyboard.print(styled("bold", `#${id} ${title}`));
      if (keyboard.help) keyboard.print(styled("dim", keyboard.help));
      if (!only) return await followTask(context, id, keyboard);
      await showSession(context, only, keyboard);
      keyboard.print(styled("dim", "── This session has ended."));
      if (context.env[TERMINAL_MARK]) await untilWindowsClose(context, keyboard);
      else await keyboard.untilDetached();
    } finally {
      keyboard.close();
    }
  });
}
