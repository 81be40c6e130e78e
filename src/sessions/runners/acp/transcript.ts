import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { clip, clipStart, oneLine } from "../../../core/text";
import { type Log, MAX_LINE_LENGTH, MAX_SPEECH_LENGTH } from "../../supervisor/event-log";

const MAX_MESSAGE_LENGTH = 1024 * 1024;
const KEPT_TOOL_OUTPUT = 8000;

function textOf({ content }: ToolCallUpdate): string {
  const parts = (content ?? []).flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? part.content.text : [],
  );
  return parts.join("\n");
}

/** Narrates an agent's updates as they come, and keeps what decides the session's outcome. */
export class Transcript {
  /** All that the model has said since its last tool call. */
  message = "";
  /** The end of what its tools printed, where a denial by the sandbox would show. */
  toolOutput = "";
  /** Null until the agent reports one. An agent reports zero for a model whose price it lacks. */
  costUsd: number | null = null;
  readonly calls = new Set<string>();
  readonly #titles = new Map<string, string>();
  #unshown = "";

  constructor(private readonly log: Log) {}

  take(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.#hear(update.content.text);
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
      this.call(update);
    if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD")
      this.costUsd = update.cost.amount > 0 ? update.cost.amount : this.costUsd;
  }

  /** A call that is only pending often has a tool's name for a title, and its command comes later. */
  call(update: ToolCallUpdate): void {
    const { toolCallId: id, title, status } = update;
    if (!this.calls.has(id)) {
      this.endMessage();
      this.calls.add(id);
      this.#titles.set(id, "A tool");
    }
    if (title && this.#titles.has(id)) this.#titles.set(id, title);
    const unshown = status === "pending" ? undefined : this.#titles.get(id);
    if (unshown !== undefined) {
      this.log("tool", clip(oneLine(unshown), MAX_LINE_LENGTH));
      this.#titles.delete(id);
    }
    const text = status === "completed" || status === "failed" ? textOf(update) : "";
    if (text === "") return;
    this.toolOutput = clipStart(`${this.toolOutput}\n${text}`, KEPT_TOOL_OUTPUT);
    this.log(status === "failed" ? "error" : "result", clip(oneLine(text), MAX_LINE_LENGTH));
  }

  /** Shows the rest of the message, and returns the whole of it. */
  endMessage(): string {
    const { message } = this;
    this.#show(this.#unshown.length);
    this.message = "";
    return message;
  }

  /** Whole lines only, since a secret could otherwise be split between two entries of the log. */
  #hear(text: string): void {
    this.message = clipStart(this.message + text, MAX_MESSAGE_LENGTH);
    this.#unshown = clipStart(this.#unshown + text, MAX_MESSAGE_LENGTH);
    this.#show(this.#unshown.lastIndexOf("\n\n") + 1);
  }

  #show(length: number): void {
    const shown = this.#unshown.slice(0, length).trim();
    this.#unshown = this.#unshown.slice(length);
    if (shown) this.log("speech", clip(shown, MAX_SPEECH_LENGTH));
  }
}
