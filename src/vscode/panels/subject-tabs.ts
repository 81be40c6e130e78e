import * as vscode from "vscode";
import * as z from "zod/mini";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { type Address, addressSchema, type Show, showSchema, type ViewUpdate } from "./messages";
import { closeTabs, errorText, newPanel, onRestored, Tab, type TabSpec } from "./panel";

const MAX_TITLE_LENGTH = 36;
const stateSchema = z.object({ address: addressSchema });

type Subject = Address["subject"];

export type SubjectSpec<Request, View> = Pick<
  TabSpec<Request>,
  "name" | "title" | "icon" | "requestSchema"
> & {
  /** A new tab takes the place of the others, so that going through the queue leaves no trail. */
  isSingle?: boolean;
  /** If it throws, the page shows the error instead. */
  read(project: Project, subject: Subject): { title: string; view: View };
  answer(request: Request, project: Project, subject: Subject): unknown;
};

type Entry<Request, Update> = { tab: Tab<Request, Update>; address: Address; sent: string };

function keyOf({ project, subject }: Address): string {
  return JSON.stringify([project, subject]);
}

/** A page with a tab for each subject, which keeps itself current and is restored after a reload. */
export class SubjectTabs<Request extends { kind: string }, View, Update = never>
  implements vscode.Disposable
{
  readonly #entries = new Map<string, Entry<Request | Show, Update | ViewUpdate<View>>>();
  readonly #subscription: vscode.Disposable;

  constructor(
    private readonly services: WindowContext,
    private readonly extensionUri: vscode.Uri,
    private readonly spec: SubjectSpec<Request, View>,
  ) {
    const refreshAll = (): void => this.#entries.forEach((_, key) => void this.#refresh(key));
    this.#subscription = vscode.Disposable.from(
      onRestored(spec.name, (panel, state) => {
        const address = stateSchema.safeParse(state).data?.address;
        if (address) this.#adopt(panel, address);
        else panel.dispose();
      }),
      services.workspace.onDidChange(refreshAll),
      services.workspace.onDidRecord(refreshAll),
    );
  }

  isVisible(project: Project, subject: Subject): boolean {
    return this.#entries.get(keyOf({ project: project.key, subject }))?.tab.panel.visible === true;
  }

  post(project: Project, subject: Subject, update: Update): void {
    this.#entries.get(keyOf({ project: project.key, subject }))?.tab.post(update);
  }

  /** If `read` throws, the error passes through and no tab opens. */
  show(project: Project, subject: Subject, preserveFocus = false): void {
    const address = { project: project.key, subject };
    const open = this.#entries.get(keyOf(address));
    if (open) return open.tab.panel.reveal(undefined, preserveFocus);
    const title = inert(this.spec.read(project, subject).title, MAX_TITLE_LENGTH);
    this.#closeUnrestored(title);
    const replaced = this.spec.isSingle ? [...this.#entries.values()] : [];
    this.#adopt(newPanel({ name: this.spec.name, title }, preserveFocus), address);
    for (const { tab } of replaced) tab.panel.dispose();
  }

  dispose(): void {
    this.#subscription.dispose();
    for (const { tab } of this.#entries.values()) tab.dispose();
  }

  /** The editor restores an old tab only once it is shown, so close it to avoid a duplicate. */
  #closeUnrestored(title: string): void {
    if ([...this.#entries.values()].some(({ tab }) => tab.panel.title === title)) return;
    const isTwin = ({ input, label }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputWebview &&
      input.viewType.endsWith(`millwright.${this.spec.name}`) &&
      label === title;
    void closeTabs(isTwin, true);
  }

  #adopt(panel: vscode.WebviewPanel, address: Address): void {
    const key = keyOf(address);
    this.#entries.get(key)?.tab.panel.dispose();
    const tab = new Tab(panel, this.services.log, this.extensionUri, {
      ...this.spec,
      requestSchema: z.union([showSchema, this.spec.requestSchema]),
      answer: (request) => this.#answer(key, request),
      refresh: () => this.#refresh(key),
      onClose: () => this.#entries.delete(key),
    });
    this.#entries.set(key, { tab, address, sent: "" });
  }

  async #answer(key: string, request: Request | Show): Promise<unknown> {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    if (request.kind === "show") {
      entry.sent = "";
      return this.#refresh(key);
    }
    const { project, subject } = entry.address;
    const open = await this.services.workspace.projectWithKey(project);
    return this.spec.answer(request as Request, open, subject);
  }

  async #refresh(key: string): Promise<void> {
    const entry = this.#entries.get(key);
    if (!entry?.tab.panel.visible) return;
    const update = await this.#read(entry.address);
    const json = JSON.stringify(update);
    // The tab may have closed while its project was being found.
    if (json === entry.sent || this.#entries.get(key) !== entry) return;
    entry.sent = json;
    entry.tab.post(update);
  }

  async #read(address: Address): Promise<ViewUpdate<View>> {
    try {
      const project = await this.services.workspace.projectWithKey(address.project);
      return { kind: "view", address, view: this.spec.read(project, address.subject).view };
    } catch (error) {
      return { kind: "fault", text: errorText(error) };
    }
  }
}
