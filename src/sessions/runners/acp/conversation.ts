// Our half of the protocol: one session, its turns, and the answers to what the agent asks.
import { readFileSync } from "node:fs";
import * as acp from "@agentclientprotocol/sdk";
import { sections } from "../../../core/markdown";
import type { Outcome } from "../../../core/workflows/session";
import type { Note } from "../../folder";
import { copyImages } from "../../images";
import type { LiveMeter } from "../../supervisor/meter";
import type { Session } from "../../supervisor/session";
import { AGENTS_OWN_MODEL } from "./invocation";
import { readResult, resultRequest } from "./result";
import type { AcpWork } from "./runner";
import type { Transcript } from "./transcript";

/** How often a model is asked again for its result. */
const MAX_REMINDERS = 2;

const STOPPED_EARLY: Record<Exclude<acp.StopReason, "end_turn">, string> = {
  max_tokens: "The model ran out of tokens.",
  max_turn_requests: "The agent reached its own limit on requests.",
  refusal: "The model refused to go on.",
  cancelled: "The agent's turn was cancelled.",
};

const text = (words: string): acp.ContentBlock => ({ type: "text", text: words });

export class Conversation {
  /** Ids of the operator's notes that the model has answered. */
  readonly heard: number[] = [];
  /** Whether the model has been asked anything. */
  hasBegun = false;
  /** Whether its last message held a result that fits. */
  hasResult = false;
  readonly #notes: Note[] = [];
  #cancel: (() => Promise<unknown>) | undefined;
  #isCancelled = false;

  constructor(
    private readonly work: AcpWork,
    private readonly session: Session,
    private readonly transcript: Transcript,
    private readonly meter: LiveMeter,
  ) {}

  /** The protocol takes no message during a turn, so a note waits for its end. */
  say(note: Note): void {
    this.#notes.push(note);
    this.session.log("operator", note.text);
  }

  /** Resolves when the agent has ended its turn. */
  async cancel(): Promise<void> {
    this.#isCancelled = true;
    await this.#cancel?.().catch(() => {});
  }

  /** Rejects with the agent's error, or when its output ends. */
  hold(stream: acp.Stream, onUpdate: () => void): Promise<Outcome> {
    return acp
      .client({ name: "millwright" })
      .onRequest("session/request_permission", ({ params }) => this.#permission(params))
      .onNotification("session/update", ({ params }) => {
        this.transcript.take(params.update);
        onUpdate();
      })
      .connectWith(stream, (agent) => this.#converse(agent));
  }

  /** The sandbox is what confines the agent. This only spares a reviewer the attempt to write. */
  #permission({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    this.transcript.call({ ...toolCall, status: "in_progress" });
    const { access } = this.work;
    const reading = ["read", "search", "think", ...(this.session.spec.sandbox ? ["execute"] : [])];
    const isAllowed =
      access === "edit" || (access === "read" && reading.includes(toolCall.kind ?? "other"));
    const kinds = isAllowed ? ["allow_once", "allow_always"] : ["reject_once", "reject_always"];
    const [chosen] = kinds.flatMap((kind) => options.filter((option) => option.kind === kind));
    if (!chosen || this.#isCancelled) return { outcome: { outcome: "cancelled" } };
    return { outcome: { outcome: "selected", optionId: chosen.optionId } };
  }

  async #converse(agent: acp.ClientContext): Promise<Outcome> {
    const { work, session } = this;
    // With no file or terminal capability, the agent uses its own tools, inside the sandbox.
    const { agentCapabilities } = await agent.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    const opened = await agent.request("session/new", { cwd: session.spec.cwd, mcpServers: [] });
    const { sessionId } = opened;
    const choice = opened.configOptions?.find(({ category }) => category === "model");
    if (choice && work.model !== AGENTS_OWN_MODEL && choice.currentValue !== work.model) {
      const change = { sessionId, configId: choice.id, value: work.model };
      await agent.request("session/set_config_option", change);
    }

    const words = sections(work.instructions, work.prompt, resultRequest(work.outputSchema));
    let prompt = [...this.#images(agentCapabilities?.promptCapabilities?.image), text(words)];
    for (let reminders = 0; ;) {
      const notes = this.#notes.splice(0);
      prompt.push(...notes.map((note) => text(`A note from the operator:\n\n${note.text}`)));
      const stopReason = await this.#turn(agent, { sessionId, prompt });
      const message = this.transcript.endMessage();
      if (stopReason !== "end_turn")
        return { kind: "failed", because: STOPPED_EARLY[stopReason], tail: message };
      this.heard.push(...notes.map(({ id }) => id));
      if (notes.length > 0) this.meter.record({ heard: [...this.heard] });

      const { output, fault } = readResult(message, work.outputSchema);
      this.hasResult = !fault && this.#notes.length === 0;
      if (this.#notes.length > 0) prompt = [text("Act on this, then give your result again.")];
      else if (fault && reminders++ < MAX_REMINDERS) prompt = [text(fault)];
      else return { kind: "finished", output: output ?? this.#unreported(message) };
    }
  }

  async #turn(agent: acp.ClientContext, request: acp.PromptRequest): Promise<acp.StopReason> {
    if (this.#isCancelled) return "cancelled";
    this.hasBegun = true;
    const turn = agent.request("session/prompt", request);
    const { sessionId } = request;
    this.#cancel = () => agent.notify("session/cancel", { sessionId }).then(() => turn);
    const { stopReason } = await turn.finally(() => (this.#cancel = undefined));
    return stopReason;
  }

  /** A builder's edits still go through the gates. A reviewer's words are no verdict. */
  #unreported(summary: string): unknown {
    return this.work.access === "edit" ? { status: "done", summary } : undefined;
  }

  #images(takesImages = false): acp.ContentBlock[] {
    const { images = [] } = this.work;
    if (!takesImages)
      return copyImages(this.session.spec.temp, images).map((file) => text(`Look at ${file}`));
    return images.flatMap(({ name, file }) => [
      text(name),
      { type: "image", mimeType: "image/jpeg", data: readFileSync(file, "base64") },
    ]);
  }
}
