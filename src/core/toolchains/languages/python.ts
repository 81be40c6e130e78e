import { djangoServer } from "../dev-servers";
import { hostsIn, inUserConfig, type Toolchain, variableName } from "../toolchain";

export const pip: Toolchain = {
  detect({ has, read, ask }) {
    const mentions = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt"].map(read);
    const hasPytest =
      has("pytest.ini") || has("conftest.py") || mentions.join("").includes("pytest");
    if (has("uv.lock") || !hasPytest) return undefined;
    const requirements = ["requirements.txt", "requirements-dev.txt"].filter(has);
    const isPackage = has("setup.py") || read("pyproject.toml").includes("[project]");
    const install = [...requirements.map((name) => `-r ${name}`), ...(isPackage ? ["-e ."] : [])];
    return {
      name: "pytest",
      // A venv of its own, since an editable install elsewhere would import the operator's checkout.
      setup: ["python3 -m venv .venv && .venv/bin/pip install pytest", ...install].join(" "),
      checks: { test: ".venv/bin/python -m pytest" },
      ...(has("manage.py") && { server: djangoServer(".venv/bin/python") }),
      hosts: hostsIn(ask("pip config get global.index-url")),
    };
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
  passedTests: [/^(?:=+ )?(?:\d+ \w+, )*(\d+) passed(?:, \d+ [a-z ]+)* in \d[\d.]*s/gm], // pytest
};

export const uv: Toolchain = {
  detect({ has, read }) {
    if (!has("uv.lock")) return undefined;
    return {
      name: "uv",
      setup: "uv sync --locked",
      checks: { test: "uv run --no-sync pytest" },
      ...(has("manage.py") && { server: djangoServer("uv run --no-sync python") }),
      hosts: hostsIn(read("uv.lock")),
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
  lockFiles: ["poetry.lock"],
  namedLogins: [{ prefix: "POETRY_HTTP_BASIC", files: ["pyproject.toml"] }],
  caches: { POETRY_CACHE_DIR: "poetry" },
  installWithoutScripts: { POETRY_INSTALLER_ONLY_BINARY: ":all:" },
};
