// The reviewers' findings, as threads on whichever files of a task's diff are open.
import * as vscode from "vscode";
import { fieldLabel, printable } from "../../core/text";
import { findingsOn, type PlacedFinding } from "../../engine/api/views/findings";
import { changedFileAt } from "../documents/changes";
import type { WindowContext } from "../state/workspace";

type Shown = { stamp: string; threads: vscode.CommentThread[] };

function labelOf({ isBlocking, isOutdated }: PlacedFinding): string {
  const weight = isBlocking ? "Asked for a change" : "Does not block";
  return isOutdated ? `${weight}. The line has changed since` : weight;
}

export class Findings implements vscode.Disposable {
  /** By the URI of each open file. */
  readonly #shown = new Map<string, Shown>();
  readonly #subscription: vscode.Disposable;

  constructor(
    private readonly services: WindowContext,
    private readonly controller: vscode.CommentController,
  ) {
    this.#subscription = vscode.Disposable.from(
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#forget(uri)),
      services.workspace.onDidRecord(() => {
        for (const document of vscode.workspace.textDocuments)
          if (changedFileAt(document.uri)) void this.show(document.uri, document.getText());
      }),
    );
  }

  dispose(): void {
    this.#subscription.dispose();
  }

  async show(uri: vscode.Uri, text: string): Promise<void> {
    const file = changedFileAt(uri);
    if (!file?.isLast) return;
    try {
      const { context } = await this.services.workspace.projectWithKey(file.project);
      const found = await findingsOn(context, file.task, { ...file, text });
      const stamp = JSON.stringify(found);
      // Drawing a thread again would lose a reply that is being typed.
      if (this.#shown.get(uri.toString())?.stamp === stamp) return;
      this.#forget(uri);
      const threads = found.map((finding) => this.#thread(uri, finding));
      this.#shown.set(uri.toString(), { stamp, threads });
    } catch (error) {
      this.services.log.error(error);
    }
  }

  #thread(uri: vscode.Uri, finding: PlacedFinding): vscode.CommentThread {
    const { line, gate, round, problem, isLatest, isOutdated } = finding;
    // A body that is a string is never read as Markdown.
    const comment = {
      author: { name: `${fieldLabel(gate)} of round ${round}` },
      body: printable(problem),
      mode: vscode.CommentMode.Preview,
    };
    const range = new vscode.Range(line - 1, 0, line - 1, 0);
    const thread = this.controller.createCommentThread(uri, range, [comment]);
    const { Expanded, Collapsed } = vscode.CommentThreadCollapsibleState;
    thread.label = labelOf(finding);
    thread.collapsibleState = isLatest && !isOutdated ? Expanded : Collapsed;
    return thread;
  }

  #forget(uri: vscode.Uri): void {
    for (const thread of this.#shown.get(uri.toString())?.threads ?? []) thread.dispose();
    this.#shown.delete(uri.toString());
  }
}
