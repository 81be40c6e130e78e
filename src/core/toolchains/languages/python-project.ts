// What a Python project installs for its checks and which it has, whether pip, uv or Poetry runs it.
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { unlessBroken } from "../../refusal";
import { slug } from "../../text";
import { djangoServer } from "../dev-servers";
import { adopting, type Checkout, type Detected, inFolder, workspaceFolders } from "../toolchain";

const table = z.optional(z.record(z.string(), z.unknown()));

const pyprojectSchema = z.object({
  project: z.optional(z.object({ "optional-dependencies": table })),
  "dependency-groups": table,
  tool: z.optional(
    z.object({
      uv: z.optional(
        z.object({ workspace: z.optional(z.object({ members: z.array(z.string()) })) }),
      ),
      poetry: z.optional(z.object({ group: table, extras: table })),
    }),
  ),
});

type PythonProject = {
  tool: "pip" | "uv" | "poetry";
  isPackage: boolean;
  /** The patterns of its workspace. */
  members: string[];
  /** Only those that checks are likely to need. */
  extras: string[];
  groups: string[];
};

/** `dev` often holds much more, so it counts only where nothing is named for tests. */
function forChecks(...tables: (object | undefined)[]): string[] {
  const names = tables.flatMap((one) => Object.keys(one ?? {}));
  const hasTests = names.some((name) => /^test(s|ing)?$/.test(name));
  const wanted = hasTests ? /^(test(s|ing)?|lint|typing)$/ : /^(dev|develop|lint|typing)$/;
  return names.filter((name) => wanted.test(name));
}

export function readPyproject({ has, read }: Checkout): PythonProject {
  const file = unlessBroken(() => pyprojectSchema.parse(parse(read("pyproject.toml")))) ?? {};
  const { uv, poetry } = file.tool ?? {};
  const other = has("poetry.lock") || poetry ? "poetry" : "pip";
  return {
    tool: has("uv.lock") ? "uv" : other,
    isPackage: has("setup.py") || file.project !== undefined,
    members: uv?.workspace?.members ?? [],
    extras: forChecks(file.project?.["optional-dependencies"], poetry?.extras),
    groups: forChecks(file["dependency-groups"], poetry?.group),
  };
}

const adoptProgram = adopting({
  // Any other argument may narrow the check.
  test: /^pytest( (-[vqxs]+|-r\w+|-W\S+|--(cov|strict|doctest|color|tb|durations)\S*))*$/,
  ruff: /^ruff check\b(?!.* --fix)/,
  "ruff-format": /^ruff format\b.* --(check|diff)/,
  black: /^black\b.* --check/,
  isort: /^isort\b.* --check/,
  flake8: /^flake8\b(?!.* --exit-zero)/,
  pylint: /^pylint\b/,
  mypy: /^mypy\b/,
  pyright: /^pyright\b/,
});

const LAUNCHER =
  /^((uv|poetry) run( --(group|extra|only-group|python) \S+| --[\w=.-]+)* )?(python3? -m )?(coverage run( -\S+)*? -m )?/;

function usesPytest({ has, read, list }: Checkout): boolean {
  const files = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt"];
  if (has("pytest.ini") || has("conftest.py") || files.map(read).join("").includes("pytest"))
    return true;
  // It runs the tests of unittest too.
  const tests = has("manage.py") ? [] : [".", "test", "tests"].flatMap(list);
  return files.some(has) && tests.some((name) => /^test_.*\.py$/.test(name));
}

/** `run` goes before a program of the environment. `otherwise` is the test where none shows. */
export function pythonChecks(
  checkout: Checkout,
  run: string,
  python: string,
  otherwise?: string,
): Pick<Detected, "language" | "checks" | "adopt" | "migrate" | "server"> {
  const isDjango = checkout.has("manage.py");
  const django = isDjango ? `${python} manage.py test` : otherwise && run + otherwise;
  const test = usesPytest(checkout) ? `${run}pytest` : django;
  const members = workspaceFolders(checkout, readPyproject(checkout).members);
  const holding = (name: string): string[] =>
    [".", ...members].filter((folder) => checkout.has(`${folder}/${name}`));
  // A member's tests expect to be run in its folder, with its settings.
  const tested = checkout.has("tests") ? [] : holding("tests");
  const inMembers = tested.map((one) => [`${slug(one, 4)}-test`, inFolder(one, `${run}pytest`)]);
  const [migrations] = holding("alembic.ini");
  return {
    language: "python",
    checks: tested.length > 0 ? Object.fromEntries(inMembers) : { ...(test && { test }) },
    migrate: migrations && inFolder(migrations, `${run}alembic upgrade head`),
    adopt(command) {
      const check = adoptProgram(command.replace(LAUNCHER, ""));
      return check && { ...check, command: run + check.command };
    },
    ...(isDjango && { server: djangoServer(python) }),
  };
}
