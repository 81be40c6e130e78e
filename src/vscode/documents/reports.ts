import * as vscode from "vscode";
import * as z from "zod";

const SCHEME = "millwright";
const PREVIEW = "vscode.markdown.preview.editor";

const addressSchema = z.union([z.object({ doctor: z.string() }), z.object({ drill: z.string() })]);

type Address = z.infer<typeof addressSchema>;

/** The text of a report tab after a reload. */
function notKept({ query }: vscode.Uri): string {
  const address = addressSchema.parse(JSON.parse(query));
  const command = "drill" in address ? "Drill the Gates" : "Run Doctor";
  return `These results are not kept. Run **Millwright: ${command}** again.`;
}

/**
 * The preview updates a visible page in place, but reverts to its first render once the tab has
 * been hidden. This forces a full refresh when a changed page is shown again.
 */
function keepPreviewsCurrent(scheme: string): vscode.Disposable {
  const patched = new Set<string>();
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document: { uri } }) => {
      if (uri.scheme === scheme) patched.add(uri.toString());
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
      for (const { input, isActive } of [...opened, ...changed]) {
        const isShown = isActive && input instanceof vscode.TabInputCustom;
        if (isShown && patched.delete(input.uri.toString()))
          void vscode.commands.executeCommand("markdown.preview.refresh");
      }
    }),
  );
}

/** What the doctor and the drills found, drawn by the editor's Markdown preview. */
export class Reports implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #change = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#change.event;
  readonly #texts = new Map<string, string>();
  readonly #subscription = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    keepPreviewsCurrent(SCHEME),
  );

  async show(name: string, address: Address, markdown: string): Promise<void> {
    const query = JSON.stringify(address);
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
    this.#texts.set(query, markdown);
    this.#change.fire(uri);
    // The preview follows changes only to a document that is marked as Markdown.
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, "markdown");
    await vscode.commands.executeCommand("vscode.openWith", uri, PREVIEW, { preview: true });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.#texts.get(uri.query) ?? notKept(uri);
  }

  dispose(): void {
    this.#subscription.dispose();
  }
}
