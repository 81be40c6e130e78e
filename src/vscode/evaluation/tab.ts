// The evaluation's page, and the evaluations that this window runs.
import * as vscode from "vscode";
import type { Wanted } from "../../core/evaluation/shape";
import { Refusal } from "../../core/refusal";
import { evaluationOf, evaluationState } from "../../engine/api/views/evaluation";
import { costOfEvaluation } from "../../evaluation/entrants";
import { evaluate } from "../../evaluation/evaluate";
import { finishStopping } from "../../evaluation/stop";
import { errorText, Panel } from "../panels/panel";
import { applyCommand, askToChoose, showError } from "../state/apply-command";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { serveEvaluationDiffs, showBesideReal } from "./diffs";
import { type Request, requestSchema, type Update } from "./messages";

const MAX_QUESTION_CHARACTERS = 1000;

export class EvaluationTab implements vscode.Disposable {
  readonly #panel: Panel<Request, Update>;
  readonly #diffs: vscode.Disposable;
  #project: Project | undefined;
  #sent = "";

  constructor(
    private readonly services: WindowContext,
    extensionUri: vscode.Uri,
  ) {
    this.#diffs = serveEvaluationDiffs(services.workspace);
    this.#panel = new Panel(services.log, extensionUri, {
      name: "evaluation",
      title: "Evaluation",
      icon: "beaker",
      requestSchema,
      answer: (request) => this.#answer(request),
      refresh: () => this.#refresh(),
    });
  }

  show(project: Project): void {
    this.#project = project;
    this.#panel.show();
    this.#refresh();
  }

  /** States the most that it can cost, and asks first. */
  async start(project: Project, wanted: Wanted): Promise<void> {
    const cost = inert(
      costOfEvaluation(project.context, project.id, wanted),
      MAX_QUESTION_CHARACTERS,
    );
    if (!(await askToChoose(`Evaluate on ${inert(project.name)}?`, cost, "Evaluate"))) return;
    this.#run(project, wanted);
    this.show(project);
  }

  /** Goes on with those that a restart has cut short, or with stopping them. They have the operator's consent already. */
  resume(projects: readonly Project[]): void {
    for (const project of projects) {
      const { context, id } = project;
      const { evaluations } = context.store;
      const wanted =
        evaluations.stateOf(id) === "running" &&
        evaluationState(context, id) === "interrupted" &&
        evaluations.of(id)?.run.wanted;
      if (wanted) this.#run(project, wanted);
      else finishStopping(context, id).catch((error: unknown) => showError(this.services, error));
    }
  }

  dispose(): void {
    this.#panel.dispose();
    this.#diffs.dispose();
  }

  /** It is stopped through the store, so that any window or shell can do it. */
  #run(project: Project, wanted: Wanted): void {
    const options = { location: vscode.ProgressLocation.Window, title: "Evaluating" };
    const running = vscode.window.withProgress(options, (progress) =>
      evaluate(project.context, project.id, wanted, {
        signal: new AbortController().signal,
        waits: true,
        onActivity: (activity) => progress.report({ message: inert(activity, 60) }),
      }),
    );
    const announce = async (): Promise<void> => {
      if ((await running)?.state !== "done" || this.#panel.isVisible) return;
      const text = `The evaluation on ${inert(project.name)} has ended.`;
      if (await vscode.window.showInformationMessage(text, "Show It")) this.show(project);
    };
    announce().catch((error: unknown) => showError(this.services, error));
  }

  async #answer(request: Request): Promise<unknown> {
    if (request.kind === "show") return this.#load(request.project);
    const project = this.#project;
    if (!project) return undefined;
    const run = project.context.store.evaluations.of(project.id)?.run;
    if (request.kind === "start")
      return vscode.commands.executeCommand("millwright.evaluate", { project });
    if (request.kind === "goOn") return run && this.start(project, run.wanted);
    if (request.kind === "compare") {
      const attempt = run?.attempts.find(({ key }) => key === request.attempt);
      return attempt && showBesideReal(project, attempt);
    }
    applyCommand(this.services, project, request.kind, {});
    await finishStopping(project.context, project.id);
    return this.#refresh();
  }

  async #load(remembered: string | null): Promise<void> {
    const { workspace } = this.services;
    await workspace.scan();
    this.#project ??= workspace.projects.find(({ key }) => key === remembered);
    this.#sent = "";
    this.#refresh();
  }

  #refresh(): void {
    const update = this.#update();
    const text = JSON.stringify(update);
    if (text !== this.#sent) this.#panel.post(update);
    this.#sent = text;
  }

  #update(): Update {
    try {
      if (!this.#project) throw new Refusal("Its project is not open here.", "Open its folder.");
      const { context, id, key } = this.#project;
      return { kind: "evaluation", project: key, evaluation: evaluationOf(context, id) ?? null };
    } catch (error) {
      return { kind: "fault", text: errorText(error) };
    }
  }
}
