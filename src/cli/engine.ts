// The commands for the engine in the background, and for installing and removing Millwright.
import type { Command } from "commander";
import { text } from "node:stream/consumers";
import { Refusal } from "../core/refusal";
import { plural } from "../core/text";
import { requireSoundConfig } from "../engine/api/views/config";
import { announce, present } from "../engine/state/presence";
import { type EngineStatus, engineStatus, startEngine, stopEngines } from "../install/background";
import { anotherHasKeys, handoverIsOver, withEditorsKeys } from "../install/handover";
import { installService } from "../install/service";
import {
  ownInHome,
  removeHome,
  uninstallOutsideHome,
  whatUninstallRemoves,
} from "../install/uninstall";
import { addView, subcommand } from "./arguments";
import { withHome } from "./context";
import { NO_ENGINE } from "./engine-notice";
import { confirm } from "./input";
import { print, printJson } from "./output";
import { runEngine } from "./run";

function statusText({ running, windows, background }: EngineStatus): string {
  if (!running) return NO_ENGINE;
  const places = [
    ...(windows > 0 ? [`in the editor (${plural(windows, "window")})`] : []),
    ...(background.length > 0 ? [`in the background (process ${background.join(", ")})`] : []),
  ];
  return `The engine is running ${places.join(" and ") || 'under "millwright run"'}.`;
}

function status({ json }: { json?: boolean }): Promise<void> {
  return withHome(({ home }) =>
    json ? printJson(engineStatus(home)) : print(statusText(engineStatus(home))),
  );
}

function start(): Promise<void> {
  return withHome(async (context) => {
    requireSoundConfig(context, undefined);
    if (present(context.home, "background").length === 0) await startEngine(context);
    print(`${statusText(engineStatus(context.home))} "millwright stop" stops it.`);
  });
}

function stop(): Promise<void> {
  return withHome(async ({ home, store }) => {
    const wasRunning = engineStatus(home).running;
    await stopEngines(home);
    const { length } = store.sessions.open();
    const left = ` The next engine adopts the ${plural(length, "session")} still at work.`;
    if (engineStatus(home).windows > 0)
      print('An editor window still runs the engine. "millwright pause" holds a project\'s queue.');
    else print(wasRunning ? `Stopped.${length > 0 ? left : ""}` : "No engine was running.");
  });
}

async function background({ fromEditor }: { fromEditor?: boolean }): Promise<void> {
  const keys = fromEditor ? await text(process.stdin) : undefined;
  await withHome(async (context) => {
    const { home } = context;
    const presence = announce(home, keys === undefined ? "background" : "handover");
    try {
      if (keys === undefined)
        return await runEngine(context, { givesWay: () => anotherHasKeys(home) });
      const withKeys = withEditorsKeys(context, keys);
      await runEngine(withKeys, { isOver: (leads) => handoverIsOver(withKeys, leads) });
    } finally {
      presence.release();
    }
  });
}

async function uninstall({ yes = false }: { yes?: boolean }): Promise<void> {
  const inHome = await withHome(async (context) => {
    const { listed, lost } = await whatUninstallRemoves(context);
    print(["This removes:", ...listed].join("\n  "));
    if (lost.length > 0) print(["\nIt deletes work that has not landed:", ...lost].join("\n  "));
    print("\nLanded commits and each project's .millwright folder stay.");
    const isAgreed = async (): Promise<boolean> =>
      (await confirm("Remove all that?")) &&
      (lost.length === 0 || (await confirm("Delete the work that has not landed, too?")));
    if (!yes && !(await isAgreed()))
      throw new Refusal("Nothing was removed.", "To go ahead without being asked, add --yes.");
    await uninstallOutsideHome(context);
    return { root: context.home.root, paths: ownInHome(context) };
  });
  await removeHome(inHome);
  print("Removed. Uninstalling the extension removes the rest.");
}

export function addEngineCommands(cli: Command): void {
  subcommand(cli, "start", "run the engine in the background, until you stop it").action(start);
  subcommand(cli, "stop", "stop every engine but an editor window's").action(stop);
  addView(cli, "status", "say whether an engine is running, and where", status);
  cli
    .command("background", { hidden: true })
    .description('what "start", the service and a closing window run')
    .option("--from-editor", "read the editor's keys from standard input")
    .action(background);
  subcommand(cli, "install-service", "keep an engine up under systemd or launchd, for jobs").action(
    () => withHome(async (context) => print(await installService(context))),
  );
  subcommand(cli, "uninstall", "list, and then remove, all that Millwright has put on this machine")
    .option("-y, --yes", "ask nothing, even before deleting work that has not landed")
    .action(uninstall);
}
