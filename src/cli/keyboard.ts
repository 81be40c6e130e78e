import { once } from "node:events";
import { createInterface, emitKeypressEvents, type Interface, type Key } from "node:readline";
import { messageOf } from "../core/refusal";
import { printStyled, styled } from "./output";

type Options = { send: (text: string) => string; detachesOnInterrupt: boolean };

/**
 * The input side of `attach`. Nothing typed is forwarded until Ctrl+R opens a prompt, so a command
 * that another program types into the terminal reaches no agent. Every terminal passes that key on,
 * even in a browser, which keeps Ctrl+T, Ctrl+N and Ctrl+W for itself.
 */
export class Keyboard {
  readonly #detach = new AbortController();
  readonly #isInteractive = process.stdin.isTTY && process.stdout.isTTY;
  #prompt: Interface | undefined;
  /** Output that arrived while the operator was typing. */
  #held: string[] = [];

  constructor(private readonly options: Options) {
    if (!this.#isInteractive) return;
    emitKeypressEvents(process.stdin);
    process.stdin.on("keypress", (_text: string, key: Key) => this.#onKey(key));
    process.stdin.on("end", () => this.#detach.abort());
    this.#listen();
  }

  get detached(): AbortSignal {
    return this.#detach.signal;
  }

  get help(): string | undefined {
    if (!this.#isInteractive) return undefined;
    const leaving = this.options.detachesOnInterrupt ? "Ctrl+C" : "Closing this terminal";
    return `Ctrl+R sends the task a message. ${leaving} only stops watching.`;
  }

  print(styledText: string): void {
    if (this.#prompt) this.#held.push(styledText);
    else printStyled(styledText);
  }

  async untilDetached(): Promise<void> {
    if (this.#isInteractive && !this.detached.aborted) await once(this.detached, "abort");
  }

  close(): void {
    if (!this.#isInteractive) return;
    this.#prompt?.close();
    process.stdin.setRawMode(false).pause();
  }

  #listen(): void {
    process.stdin.setRawMode(true).resume();
  }

  #onKey({ ctrl, name }: Key): void {
    if (this.#prompt) {
      if (name === "escape") this.#prompt.close();
    } else if (ctrl && name === "r") this.#ask();
    else if (ctrl && name === "c" && this.options.detachesOnInterrupt) this.#detach.abort();
  }

  #ask(): void {
    const prompt = createInterface({ input: process.stdin, output: process.stdout });
    this.#prompt = prompt;
    prompt.on("close", () => {
      this.#prompt = undefined;
      this.#listen();
      for (const text of ["", ...this.#held.splice(0)]) printStyled(text);
    });
    prompt.question("Message (Enter sends, Esc cancels): ", (text) => {
      if (text.trim() !== "") this.print(styled("dim", this.#resultOf(text)));
      prompt.close();
    });
  }

  #resultOf(text: string): string {
    try {
      return this.options.send(text);
    } catch (error) {
      return `Not sent. ${messageOf(error)}`;
    }
  }
}
