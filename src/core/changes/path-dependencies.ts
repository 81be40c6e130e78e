// The paths above its own folder that a manifest takes code from, as in `"kit": "file:../kit"`.
import { nameOf } from "../paths";

const UP = String.raw`(?:\./)?\.\./`;

/** A whole string, so that a path inside a script's command does not count. */
const QUOTED = new RegExp(String.raw`["'](?:file:|link:|portal:)?(${UP}[^"'\n]*)["']`, "g");
const BARE = new RegExp(String.raw`(?:^|[\s=]|file:|link:)(${UP}[^\s"'#;\[]*)`, "gm");
const ELEMENT = new RegExp(
  String.raw`<(?:module|relativePath|systemPath)>\s*(?:\$\{[\w.]+\}/)?(${UP}[^<]*)<`,
  "g",
);
/** As in `kit @ file:../kit`, or `file:///${PROJECT_ROOT}/../kit`. */
const ADDRESS = new RegExp(String.raw`file:(?:/*\$?\{[\w:]+\}/)?(${UP}[^\s"'#;]*)`, "g");

/** By the glob for a manifest's name. */
const FORMS: Record<string, RegExp[]> = {
  "package.json": [QUOTED],
  "pnpm-workspace.yaml": [QUOTED, BARE],
  "pyproject.toml": [QUOTED, ADDRESS],
  Pipfile: [QUOTED],
  "requirements*.txt": [BARE, ADDRESS],
  "requirements*.in": [BARE, ADDRESS],
  "go.mod": [QUOTED, BARE],
  "go.work": [QUOTED, BARE],
  "Cargo.toml": [QUOTED],
  "pom.xml": [ELEMENT],
  "settings.gradle*": [QUOTED],
  "build.gradle*": [QUOTED],
  Gemfile: [QUOTED],
  "composer.json": [QUOTED],
};

export const MANIFEST_GLOBS = Object.keys(FORMS);

/** Each is relative to the manifest's folder. A glob, as a workspace has, gives the folder above it. */
export function pathDependencies(manifest: string, text: string): string[] {
  const name = nameOf(manifest);
  const [, forms = []] =
    Object.entries(FORMS).find(([glob]) => {
      const [start = "", end] = glob.split("*");
      return end === undefined ? name === start : name.startsWith(start) && name.endsWith(end);
    }) ?? [];
  const code = text.replaceAll(/^\s*(#|\/\/).*/gm, "");
  const paths = forms.flatMap((form) => [...code.matchAll(form)].map(([, path = ""]) => path));
  return [...new Set(paths.map((path) => path.replace(/\/[^/]*\*.*/, "").trim()))];
}
