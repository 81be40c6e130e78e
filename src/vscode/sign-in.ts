// The editor's own sign-in to GitHub. Its token goes only to the server that issued it.
import * as vscode from "vscode";
import type { NewForge } from "../engine/operator/forges";

/** `workflow` is needed to push a change to a workflow file, or a trunk that has one. */
const SCOPES = ["repo", "workflow"];

export function providerFor({ kind, url }: Pick<NewForge, "kind" | "url">): string | undefined {
  if (kind !== "github") return undefined;
  if (url === "https://github.com") return "github";
  const enterprise = vscode.workspace.getConfiguration("github-enterprise").get<string>("uri");
  const isSame = enterprise?.replace(/\/+$/, "").toLowerCase() === url.toLowerCase();
  return isSame ? "github-enterprise" : undefined;
}

/** The engine works while nobody is there, so only a command may ask. */
export async function signIn(
  forge: Pick<NewForge, "kind" | "url">,
  mayAsk = false,
): Promise<string | undefined> {
  const provider = providerFor(forge);
  if (provider === undefined) return undefined;
  const options = mayAsk ? { createIfNone: true } : { silent: true };
  const session = vscode.authentication.getSession(provider, SCOPES, options);
  // It throws if the operator declines, or the editor has no such provider.
  return (await Promise.resolve(session).catch(() => undefined))?.accessToken;
}
