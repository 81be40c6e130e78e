import { hostsIn, hostsInOr, inUserConfig, type Toolchain, variableName } from "../toolchain";
import { pythonChecks, readPyproject } from "./python-project";

const PYPI = ["pypi.org", "files.pythonhosted.org"];

const REQUIREMENTS = [
  ...["", "-dev", "_dev", "-test", "_test", "-tests"].map((kind) => `requirements${kind}.txt`),
  ...["dev", "test"].map((kind) => `${kind}-requirements.txt`),
  ...["dev", "test", "tests"].map((kind) => `requirements/${kind}.txt`),
  "tests/requirements.txt",
];

export const pip: Toolchain = {
  detect(checkout) {
    const { has, ask } = checkout;
    const project = readPyproject(checkout);
    const found = pythonChecks(checkout, ".venv/bin/python -m ", ".venv/bin/python");
    if (project.tool !== "pip" || !found.checks.test) return undefined;
    const extras = project.extras.length > 0 ? `'.[${project.extras.join(",")}]'` : ".";
    const install = [
      ...REQUIREMENTS.filter(has).map((name) => `-r ${name}`),
      ...project.groups.map((name) => `--group ${name}`),
      ...(project.isPackage ? [`-e ${extras}`] : []),
    ];
    // A venv of its own, since an editable install elsewhere would import the operator's checkout.
    const steps = [
      "python3 -m venv .venv",
      ...(project.groups.length > 0 ? [".venv/bin/pip install 'pip>=25.1'"] : []),
      [".venv/bin/pip install pytest", ...install].join(" "),
    ];
    const hosts = hostsInOr(ask("pip config get global.index-url"), ...PYPI);
    const setupFor = (commands: string[]): string | undefined => {
      const called = commands.flatMap((one) => /\.venv\/bin\/python -m (\w+)/.exec(one)?.[1] ?? []);
      const programs = [...new Set(called)].filter((name) => name !== "pytest");
      // It keeps a version that the project has installed.
      return programs.length > 0 ? `.venv/bin/pip install ${programs.join(" ")}` : undefined;
    };
    return { name: "pip", setup: steps.join(" && "), setupFor, ...found, hosts };
  },
  lockFiles: ["Pipfile.lock"],
  manifests: ["pyproject.toml", "setup.py", "Pipfile"],
  packageFields: [
    {
      file: "pyproject.toml",
      format: "toml",
      fields: `project.version project.dependencies project.optional-dependencies dependency-groups
        tool.uv.dev-dependencies tool.uv.sources tool.poetry.dependencies tool.poetry.group`,
    },
  ],
  hostVariables: ["PIP_CACHE_DIR"],
  registryVariables: ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"],
  credentials: ["~/.pypirc"],
  settings: {
    pip: {
      places: ({ PIP_CONFIG_FILE: named }, config) => [
        ...(named ? [named] : inUserConfig(config, "pip/pip.conf")),
        "~/.pip/pip.conf",
      ],
      format: { kind: "lines", separator: " = ", variableFor: (key) => variableName("pip", key) },
      variable: "PIP_CONFIG_FILE",
    },
  },
  loginFiles: ["requirements.txt", "Pipfile"],
  operatorCaches: ["~/.cache/pip"],
  caches: { PIP_CACHE_DIR: "pip" },
  installWithoutScripts: { PIP_ONLY_BINARY: ":all:" },
};

export const uv: Toolchain = {
  detect(checkout) {
    const { tool, extras, groups, members } = readPyproject(checkout);
    if (tool !== "uv") return undefined;
    const flags = [
      ...(members.length > 0 ? ["--all-packages"] : []),
      ...extras.map((name) => `--extra ${name}`),
      ...groups.filter((name) => name !== "dev").map((name) => `--group ${name}`),
    ];
    const run = "uv run --no-sync ";
    return {
      name: "uv",
      setup: ["uv sync --locked", ...flags].join(" "),
      ...pythonChecks(checkout, run, `${run}python`, "pytest"),
      hosts: hostsInOr(checkout.read("uv.lock"), ...PYPI),
    };
  },
  lockFiles: ["uv.lock"],
  hostVariables: ["UV_CACHE_DIR", "UV_PYTHON_INSTALL_DIR"],
  registryVariables: ["UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"],
  installs: ["$UV_PYTHON_INSTALL_DIR", "~/.local/share/uv/python", "$XDG_DATA_HOME/uv/python"],
  settings: {
    uv: {
      places: (_, config) => [`${config}/uv/uv.toml`],
      format: { kind: "toml", keep: /^(?!publish)/ },
    },
  },
  namedLogins: [{ prefix: "UV_INDEX", files: ["pyproject.toml", "uv.toml"] }],
  operatorCaches: ["~/.cache/uv"],
  caches: { UV_CACHE_DIR: "uv" },
  moreCaches: (exists, { UV_PYTHON_INSTALL_DIR: own, XDG_DATA_HOME: data = "~/.local/share" }) =>
    !exists(own ?? `${data}/uv/python`) && { UV_PYTHON_INSTALL_DIR: "uv-python" },
  installByCopying: { UV_LINK_MODE: "copy" },
  installWithoutScripts: { UV_NO_BUILD: "1" },
  failedDownload: [/^error: Failed to (fetch|download):? `/],
};

export const poetry: Toolchain = {
  detect(checkout) {
    const { tool, extras, groups } = readPyproject(checkout);
    if (tool !== "poetry") return undefined;
    const flags = [
      ...extras.map((name) => `--extras ${name}`),
      ...groups.map((name) => `--with ${name}`),
    ];
    const sources = checkout.read("poetry.lock").match(/^type = "legacy"\s+url = .*/gm) ?? [];
    return {
      name: "poetry",
      setup: ["poetry install --no-interaction", ...flags].join(" "),
      ...pythonChecks(checkout, "poetry run ", "poetry run python", "pytest"),
      hosts: [...PYPI, ...hostsIn(sources.join("\n"))],
    };
  },
  lockFiles: ["poetry.lock"],
  unlock: [[/\bpoetry install\b/g, "poetry lock && poetry install"]],
  installs: ["~/.local/share/pypoetry/venv", "~/.local/share/pipx/venvs/poetry"],
  installInWorktree: { POETRY_VIRTUALENVS_IN_PROJECT: "true" },
  namedLogins: [{ prefix: "POETRY_HTTP_BASIC", files: ["pyproject.toml"] }],
  caches: { POETRY_CACHE_DIR: "poetry" },
  installWithoutScripts: { POETRY_INSTALLER_ONLY_BINARY: ":all:" },
};
