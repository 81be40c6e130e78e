// The editor's own sign-in to a forge. Its token goes only to the server that issued it.
import * as vscode from "vscode";
import { type EditorSignIn, forgeKinds, type NewForge } from "../../engine/api/commands/forges";

export function offeredSignIn({ kind, url }: NewForge): EditorSignIn | undefined {
  return forgeKinds[kind].editorSignIn?.(url, (key) =>
    vscode.workspace.getConfiguration().get(key),
  );
}

/** The engine works while nobody is there, so only a command may ask. */
export async function signIn(forge: NewForge, mayAsk = false): Promise<string | undefined> {
  const offered = offeredSignIn(forge);
  if (!offered) return undefined;
  const options = mayAsk ? { createIfNone: true } : { silent: true };
  const session = vscode.authentication.getSession(offered.provider, offered.scopes, options);
  // It throws if the operator declines, or the editor has no such provider.
  return (await Promise.resolve(session).catch(() => undefined))?.accessToken;
}
