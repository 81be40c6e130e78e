import { randomUUID } from "node:crypto";
import type { Writable } from "node:stream";
import type { Note } from "../../folder";
import type { Content } from "../../images";

const HOOK_TIMEOUT_S = 10;

/** Our half of `--input-format stream-json`: the prompt, the operator's notes and hook replies. */
export class Conversation {
  /** Ids of the notes that the model has answered a request with. */
  readonly heard: number[] = [];
  private readonly queued = new Map<string, number>();
  private taken: number[] = [];

  constructor(private readonly stdin: Writable | null) {}

  begin(prompt: Content): void {
    // One hook sees every call's answer, even that of a tool that does not exist. It is answered
    // over this pipe, so it starts no process and works with all configured hooks switched off.
    const hooks = { PostToolBatch: [{ hookCallbackIds: ["advice"], timeout: HOOK_TIMEOUT_S }] };
    const request = { subtype: "initialize", hooks };
    this.send({ type: "control_request", request_id: randomUUID(), request });
    this.sendText(prompt);
  }

  /** False once the conversation is over. */
  say(note: Note): boolean {
    if (!this.stdin?.writable) return false;
    this.queued.set(this.sendText(`A note from the operator:\n\n${note.text}`), note.id);
    return true;
  }

  hasQueuedNotes(): boolean {
    return this.queued.size > 0;
  }

  advise(hookId: string, advice: string): void {
    const hookSpecificOutput = { hookEventName: "PostToolBatch", additionalContext: advice };
    this.answerHook(hookId, advice ? { hookSpecificOutput } : {});
  }

  /** Ends the turn between two requests. Unlike a signal, it leaves a result with the cost. */
  halt(hookId: string): void {
    this.answerHook(hookId, { continue: false });
  }

  messageStarted(uuid: string): void {
    const id = this.queued.get(uuid);
    this.queued.delete(uuid);
    if (id !== undefined) this.taken.push(id);
  }

  /** A note counts as received only now, since the request that carried it might have met a rate limit. */
  modelReplied(): void {
    this.heard.push(...this.taken);
    this.taken = [];
  }

  /** Claude Code exits once its input has closed. */
  end(): void {
    this.stdin?.end();
  }

  private answerHook(hookId: string, response: object): void {
    this.send({
      type: "control_response",
      response: { subtype: "success", request_id: hookId, response },
    });
  }

  private sendText(content: Content): string {
    const uuid = randomUUID();
    // Without the flag, an @path in a task or a diff would attach that file, wherever it lies.
    this.send({ type: "user", uuid, client_composed: true, message: { role: "user", content } });
    return uuid;
  }

  private send(message: object): void {
    if (this.stdin?.writable) this.stdin.write(`${JSON.stringify(message)}\n`);
  }
}
