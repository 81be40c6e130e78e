import * as vscode from "vscode";
import { DamagedStore, Refusal, unlessBroken } from "../../core/refusal";
import { demoContaining } from "../../demo/location";
import { restoreStore } from "../../engine/api/commands/restore";
import { type HomeContext, openHomeContext } from "../../engine/state/context";
import { announce } from "../../engine/state/presence";
import { Leadership, type LeadershipListener } from "../../engine/tick/leadership";
import { handOver } from "../../install/handover";
import { refreshLauncher } from "../../install/launcher";
import { defaultHomeRoot } from "../../system/home";
import type { Installation } from "../../system/installation";
import type { Lock } from "../../system/lock";
import { TelegramCompanion } from "../../telegram/companion";
import { showError } from "./apply-command";
import { wakeWaitsForSecrets } from "../../engine/worktrees/commands";
import { signIn, type StoredKeys } from "./credentials";
import type { Log } from "./log";
import { inert } from "./text";

const RESTORE = "Restore";

async function offerRestore(damage: Refusal, restore: () => Promise<void>): Promise<void> {
  const text = `${damage.because} Restore goes back to its latest sound copy, and keeps the damaged file.`;
  if ((await vscode.window.showErrorMessage(inert(text, 1000), RESTORE)) === RESTORE)
    await restore();
}

/** The homes that this window has open: the operator's own, and one for each demo. */
export class Homes {
  readonly #contexts = new Map<string, Promise<HomeContext>>();
  readonly #leaderships = new Map<HomeContext, Leadership>();
  readonly #presences = new Map<HomeContext, Lock>();
  readonly #tick = new vscode.EventEmitter<void>();
  /** The store may have changed. */
  readonly onTick = this.#tick.event;
  /** Why a store cannot be used, such as a newer Millwright having written it. */
  refusal: Refusal | undefined;
  #damagedRoot: string | undefined;
  #isClosed = false;

  constructor(
    readonly installation: Installation,
    readonly keys: StoredKeys,
    private readonly log: Log,
  ) {
    keys.onDidChange(() => [...this.#leaderships.keys()].forEach(wakeWaitsForSecrets));
  }

  /** Opens the store that serves `folder`. It starts no engine. */
  contextFor(folder?: string): Promise<HomeContext> {
    const own = defaultHomeRoot();
    const root = (folder && demoContaining(own, folder)?.homeRoot) || own;
    const opening = this.#contexts.get(root) ?? this.#open(root);
    this.#contexts.set(root, opening);
    return opening;
  }

  /** Runs or follows the engine of exactly these homes, and stops any other. */
  async serve(contexts: readonly HomeContext[]): Promise<void> {
    for (const context of this.#isClosed ? [] : contexts) {
      if (!this.#leaderships.has(context)) this.#leaderships.set(context, this.#lead(context));
    }
    const unwanted = [...this.#leaderships.keys()].filter((context) => !contexts.includes(context));
    await Promise.all(unwanted.map((context) => this.#leave(context)));
  }

  async close({ handsOver = false } = {}): Promise<void> {
    this.#isClosed = true;
    // First, since the editor may end this process before its steps are over.
    for (const context of handsOver ? this.#leaderships.keys() : []) this.#handOver(context);
    await this.serve([]);
    for (const opened of await Promise.allSettled(this.#contexts.values())) {
      if (opened.status === "fulfilled") opened.value.close();
    }
  }

  /** Ends in a reload, since every view of this window was drawn from the old store. */
  async restore(): Promise<void> {
    const root = this.#damagedRoot ?? defaultHomeRoot();
    // Windows cannot replace a file that is open.
    if (this.#damagedRoot) await this.close();
    const said = await restoreStore(root, this.installation);
    await vscode.window.showInformationMessage(inert(said, 1000), { modal: true }, "Reload Window");
    await vscode.commands.executeCommand("workbench.action.reloadWindow");
  }

  async #open(root: string): Promise<HomeContext> {
    try {
      // Without a keyring, channels that keep no key there must still work.
      await this.keys.load().catch((error: unknown) => this.log.error(error));
      const context = await openHomeContext(root, this.installation);
      this.refusal = undefined;
      unlessBroken(() => refreshLauncher(context));
      return { ...context, storedKeys: this.keys.byChannel, signIn };
    } catch (error) {
      this.#contexts.delete(root);
      if (error instanceof Refusal) this.#refuse(root, error);
      throw error;
    }
  }

  #refuse(root: string, refusal: Refusal): void {
    this.refusal = refusal;
    if (!(refusal instanceof DamagedStore)) return;
    this.#damagedRoot = root;
    offerRestore(refusal, () => this.restore()).catch((error: unknown) =>
      showError({ log: this.log }, error),
    );
  }

  #withdraw(context: HomeContext): void {
    this.#presences.get(context)?.release();
    this.#presences.delete(context);
  }

  #handOver(context: HomeContext): void {
    try {
      this.#withdraw(context);
      handOver(context);
    } catch (error) {
      this.log.error(error);
    }
  }

  #lead(context: HomeContext): Leadership {
    this.#presences.set(context, announce(context.home, "window"));
    let led: boolean | undefined;
    const listener: LeadershipListener = {
      onTick: (leads) => {
        if (leads !== led) {
          this.log.info(leads ? "This window runs the engine." : "Another engine leads.");
        }
        led = leads;
        this.#tick.fire();
      },
      onError: (error) => {
        this.log.error(error);
        if (!(error instanceof Refusal)) return;
        this.#refuse(context.home.root, error);
        this.#leave(context).catch((cause: unknown) => this.log.error(cause));
        this.#tick.fire();
      },
    };
    return new Leadership(context, listener, [
      new TelegramCompanion(context, (text) => this.log.info(text)),
    ]);
  }

  async #leave(context: HomeContext): Promise<void> {
    const leadership = this.#leaderships.get(context);
    this.#leaderships.delete(context);
    await leadership?.stop();
    this.#withdraw(context);
  }
}
