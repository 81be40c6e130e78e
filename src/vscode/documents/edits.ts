import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { digest } from "../../system/fingerprint";
import type { Project } from "../state/project";
import { closeTabsOf, submitLenses } from "./draft";

export type Edited = { project: Project; id: number; version: string };

type Kind = {
  folder: string;
  /** The command that opens one, and the start of each file's name. package.json knows it. */
  name: string;
  lens: Parameters<typeof submitLenses>[1];
};

/** Contracts or plans under edit. Each is a file, so it survives a refusal or a reload. */
export class Edits implements vscode.Disposable {
  readonly #folder: vscode.Uri;
  readonly #lens: vscode.Disposable;
  readonly #name: string;
  readonly #address: RegExp;

  constructor(storage: vscode.Uri, { folder, name, lens }: Kind) {
    this.#folder = vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), folder);
    this.#lens = submitLenses(`${name} *.millwright.md`, lens);
    this.#name = name;
    this.#address = new RegExp(`/(\\w+)-v(\\w+)/${name} (\\d+)\\.millwright\\.md$`);
  }

  owns({ uri }: vscode.TextDocument): boolean {
    return this.#address.test(uri.path);
  }

  /** An unfinished edit of the same version is kept. */
  async open(edited: Edited, text: string): Promise<void> {
    const uri = this.#uriOf(edited);
    const { fs } = vscode.workspace;
    await fs.stat(uri).then(undefined, () => fs.writeFile(uri, Buffer.from(text)));
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  /** What has been typed, saved or not, if an edit was begun. */
  async unfinished(edited: Edited): Promise<string | undefined> {
    return vscode.workspace.openTextDocument(this.#uriOf(edited)).then(
      (document) => document.getText(),
      () => undefined,
    );
  }

  /** Hands the active editor's text to `apply`, and discards it unless that throws. */
  async submit(
    projects: Project[],
    apply: (edited: Edited, text: string) => void,
  ): Promise<Edited> {
    const document = vscode.window.activeTextEditor?.document;
    const [, key, version = "", id] = this.#address.exec(document?.uri.path ?? "") ?? [];
    const project = projects.find((open) => digest([open.key]) === key);
    if (!document || !project)
      throw new Refusal("This tab has nothing to submit.", `Run "Millwright: ${this.#name}".`);
    await document.save();
    const edited = { project, id: Number(id), version };
    apply(edited, document.getText());
    await closeTabsOf(document.uri);
    await vscode.workspace.fs.delete(document.uri);
    return edited;
  }

  dispose(): void {
    this.#lens.dispose();
  }

  /** The path encodes the project, task and version, so no other state has to survive a reload. */
  #uriOf({ project, id, version }: Edited): vscode.Uri {
    const folder = `${digest([project.key])}-v${version}`;
    return vscode.Uri.joinPath(this.#folder, folder, `${this.#name} ${id}.millwright.md`);
  }
}
