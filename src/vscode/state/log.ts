import * as vscode from "vscode";
import { messageOf, obstacleText, Refusal } from "../../core/refusal";
import { printable } from "../../core/text";

/** The Output panel's channel: the engine's events, and whatever went wrong. */
export class Log implements vscode.Disposable {
  #channel: vscode.LogOutputChannel | undefined = vscode.window.createOutputChannel("Millwright", {
    log: true,
  });
  #lastError: string | undefined;

  info(text: string): void {
    this.#channel?.info(printable(text));
  }

  /** Skips a repeat of the last error, since the engine retries every second. */
  error(error: unknown): void {
    const trace = error instanceof Error ? error.stack : undefined;
    const text = error instanceof Refusal ? obstacleText(error) : (trace ?? messageOf(error));
    if (text !== this.#lastError) this.#channel?.error(printable(text));
    this.#lastError = text;
  }

  show(): void {
    this.#channel?.show();
  }

  dispose(): void {
    // The engine may still report while it stops, and a closed channel throws.
    this.#channel?.dispose();
    this.#channel = undefined;
  }
}
