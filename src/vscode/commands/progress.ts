import { once } from "node:events";
import * as vscode from "vscode";
import { inert } from "../state/text";

type Work<T> = (signal: AbortSignal, report: (activity: string) => void) => Promise<T>;

/** Cancelling aborts the signal, and still waits for `work` to clean up. */
export function inProgress<T>(title: string, work: Work<T>): Thenable<T> {
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: inert(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, cancellation) => {
    const stop = new AbortController();
    cancellation.onCancellationRequested(() => stop.abort());
    return work(stop.signal, (activity) => progress.report({ message: inert(activity) }));
  });
}

/** Cancelling returns undefined at once, and leaves the work to finish unobserved. */
export function unlessCancelled<T>(title: string, look: () => Promise<T>): Thenable<T | undefined> {
  return inProgress(title, (signal) =>
    Promise.race([look(), once(signal, "abort").then(() => undefined)]),
  );
}
