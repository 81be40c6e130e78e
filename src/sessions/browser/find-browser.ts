import { join } from "node:path";
import type { Obstacle } from "../../core/refusal";
import { findProgram } from "../find-program";

const ON_PATH = [
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "microsoft-edge-stable",
  "chromium",
  "chromium-browser",
];

function usualPlaces(env: NodeJS.ProcessEnv): string[] {
  if (process.platform === "darwin") {
    return ["/Applications", join(env.HOME ?? "/", "Applications")].flatMap((folder) =>
      ["Google Chrome", "Microsoft Edge", "Chromium"].map(
        (name) => `${folder}/${name}.app/Contents/MacOS/${name}`,
      ),
    );
  }
  if (process.platform !== "win32") return [];
  const programs = [
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
  ];
  return [env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA].flatMap((folder) =>
    folder ? programs.map((program) => join(folder, program)) : [],
  );
}

const NAME_A_BROWSER =
  'Install Chrome, Edge or Chromium, or name yours under "browserPath" in Millwright\'s settings.yaml. Then retry.';

/** The path of the browser that the settings name, or else of the first that is installed. */
export function findBrowser(named: string | undefined, env: NodeJS.ProcessEnv): string | Obstacle {
  for (const program of named === undefined ? [...ON_PATH, ...usualPlaces(env)] : [named]) {
    const found = findProgram(program, env.PATH);
    if (found) return found;
  }
  const because =
    named === undefined
      ? "No Chrome, Edge or Chromium was found, so nothing was tried in a browser."
      : `The browser ${named} was not found, so nothing was tried in a browser.`;
  return { because, next: NAME_A_BROWSER };
}
