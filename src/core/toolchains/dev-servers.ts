// Recognises the common dev servers, and says how each is made to listen on a given port.

export type DevServer = { name: string; start: string; paths: string[] };

const SOURCES = [
  "src",
  "app",
  "pages",
  "components",
  "public",
  "static",
  "styles",
  "assets",
  "lib",
];
/** They match in any folder, so that one added after `init` is covered. */
const VIEWS = "**/*.{html,css,scss,less,jsx,tsx,vue,svelte,astro,mdx}";

/** Matched by what the script runs, since Vite may be a dependency only for Vitest. */
const SCRIPTS: [name: string, runs: RegExp, flags: string][] = [
  ["Next.js", /^next(?! (build|start|lint))\b/, "--port $PORT"],
  ["Nuxt", /^nux[ti] dev\b/, "--port $PORT"],
  ["Astro", /^astro dev\b/, "--port $PORT"],
  ["Angular", /^ng serve\b/, "--port $PORT"],
  ["React Router", /^(react-router dev|remix vite:dev)\b/, "--port $PORT"],
  ["Gatsby", /^gatsby develop\b/, "--port $PORT"],
  ["Vue CLI", /^vue-cli-service serve\b/, "--port $PORT"],
  ["Vite", /^vite(?![\w-]| build| preview)/, "--port $PORT --strictPort"],
  ["webpack", /^webpack(-dev-server| serve)\b/, "--port $PORT"],
  ["Parcel", /^parcel(?! build)\b/, "--port $PORT"],
  ["Create React App", /^react-scripts start\b/, ""],
];

/** Flags reach only a script's last command. */
function lastCommand(script: string): string {
  const last = script.split(/&&|;/).at(-1) ?? "";
  return last.trim().replace(/^(cross-env +|\w+=\S+ +)+/, "");
}

export function scriptedServer(
  program: string,
  scripts: Record<string, string>,
  has: (name: string) => boolean,
): DevServer | undefined {
  for (const script of ["dev", "develop", "serve", "start"]) {
    const found = SCRIPTS.find(([, runs]) => runs.test(lastCommand(scripts[script] ?? "")));
    if (!found) continue;
    const [name, , flags] = found;
    const passed = flags !== "" && program === "npm" ? `-- ${flags}` : flags;
    const paths = [...SOURCES.filter(has), VIEWS, "*.config.*", "package.json"];
    return { name, start: `${program} run ${script} ${passed}`.trim(), paths };
  }
  return undefined;
}

export function djangoServer(python: string): DevServer {
  const start = `${python} manage.py runserver --noreload $PORT`;
  return { name: "Django", start, paths: ["**/templates", "**/static", "**/views.py"] };
}
