// The operator's comments on a task's diff. They are kept in the window's state until they are sent.
import * as vscode from "vscode";
import * as z from "zod";
import type { LineComment } from "../../core/changes/line-comments";
import { Refusal } from "../../core/refusal";
import { clip } from "../../core/text";
import { changedFileAt } from "../documents/changes";
import { allows } from "../queue/actions";
import type { TaskRef } from "../state/project";
import type { WindowContext } from "../state/workspace";
import { Findings } from "./findings";

const UNSENT = "unsentComments";
const MAX_QUOTE_LENGTH = 300;

const unsentSchema = z.object({
  uri: z.string(),
  line: z.int().positive(),
  quote: z.string(),
  text: z.string(),
});
type Unsent = z.infer<typeof unsentSchema>;

export class Comments implements vscode.Disposable {
  readonly #controller = vscode.comments.createCommentController("millwright", "Millwright");
  readonly findings: Findings;
  readonly #unsent = new Map<vscode.CommentThread, Unsent>();

  constructor(
    private readonly services: WindowContext,
    private readonly memory: vscode.Memento,
  ) {
    this.findings = new Findings(services, this.#controller);
    this.#controller.options = { prompt: "Tell the builder…", placeHolder: "Tell the builder…" };
    this.#controller.commentingRangeProvider = {
      provideCommentingRanges: async ({ uri, lineCount }) => {
        const file = changedFileAt(uri);
        // The editor may restore a diff before the first scan is over.
        const ref = file && (await services.workspace.projectWithKey(file.project)).task(file.task);
        return ref && allows(ref, "say") ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
    for (const unsent of z.array(unsentSchema).catch([]).parse(memory.get(UNSENT)))
      this.#draw(unsent);
  }

  taskAt(uri: vscode.Uri): TaskRef | undefined {
    const file = changedFileAt(uri);
    return file && this.services.workspace.taskAt(file);
  }

  /** `at` counts from 0. */
  async add(uri: vscode.Uri, at: number, text: string): Promise<void> {
    const ref = this.taskAt(uri);
    if (!ref || !allows(ref, "say"))
      throw new Refusal("This task is over, so no builder would read that.", "Add a new task.");
    const quote = (await vscode.workspace.openTextDocument(uri)).lineAt(at).text;
    this.#draw({ uri: uri.toString(), line: at + 1, quote, text });
    await this.#save();
  }

  /** A reply to a finding gets its own thread, so that it survives when the finding's is redrawn. */
  async reply({ thread, text }: vscode.CommentReply): Promise<void> {
    if (text.trim() === "") return;
    const { uri, range, comments } = thread;
    const finding = comments[0]?.body;
    // Quoted, so that the builder does not take a reviewer's words for the operator's.
    const about = typeof finding === "string" && JSON.stringify(clip(finding, MAX_QUOTE_LENGTH));
    const words = about ? `${text}\n(In reply to the finding ${about})` : text;
    await this.add(uri, range?.start.line ?? 0, words);
    if (comments.length === 0) thread.dispose();
  }

  unsentOn(ref: TaskRef): Map<vscode.CommentThread, LineComment> {
    const own = new Map<vscode.CommentThread, LineComment>();
    for (const [thread, unsent] of this.#unsent) {
      const file = changedFileAt(thread.uri);
      if (file?.project === ref.project.key && file.task === ref.task.id)
        own.set(thread, { ...unsent, path: file.path, side: file.side });
    }
    return own;
  }

  async drop(threads: Iterable<vscode.CommentThread>): Promise<void> {
    for (const thread of threads) if (this.#unsent.delete(thread)) thread.dispose();
    await this.#save();
  }

  dispose(): void {
    this.findings.dispose();
    this.#controller.dispose();
  }

  #draw(unsent: Unsent): void {
    const { uri, line, text } = unsent;
    const comment = { author: { name: "You" }, body: text, mode: vscode.CommentMode.Preview };
    const range = new vscode.Range(line - 1, 0, line - 1, 0);
    const thread = this.#controller.createCommentThread(vscode.Uri.parse(uri), range, [comment]);
    thread.label = "Not sent yet";
    thread.contextValue = "unsent";
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.#unsent.set(thread, unsent);
  }

  async #save(): Promise<void> {
    await this.memory.update(UNSENT, [...this.#unsent.values()]);
  }
}
