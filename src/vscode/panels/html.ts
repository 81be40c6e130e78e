import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

/** The shell of the page that is built from `webview-ui/NAME`. Only its own script may run. */
export function pageHtml(
  webview: vscode.Webview,
  assets: vscode.Uri,
  { name, title }: { name: string; title: string },
): string {
  const asset = (ending: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, `${name}.${ending}`)).toString();
  const nonce = randomBytes(16).toString("hex");
  const policy = `default-src 'none'; img-src data:; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Millwright ${title}</title>
    <link rel="stylesheet" href="${asset("css")}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${asset("js")}"></script>
  </body>
</html>`;
}
