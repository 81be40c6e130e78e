import assert from "node:assert/strict";
import { onlySetsVersion, withPackagesOf } from "../../src/core/changes/dependency-fields";
import { secretsNamedByProject } from "../../src/sessions/access/setup-secrets";
import { toolSettings } from "../../src/sessions/access/tool-settings";
import { allowedEnvironment } from "../../src/sessions/host-environment";
import { TestMachine, writeFiles } from "../support/machine";

const SETTINGS = {
  ".npmrc":
    "@auth0:registry=https://mirror.test/\n; //old/:_authToken=SECRET\n//mirror.test/:_authToken=SECRET\n_auth = SECRET\nkey=SECRET\n",
  ".yarnrc": 'registry "https://me:SECRET@mirror.test/"\n"//mirror.test/:_authToken" "SECRET"\n',
  ".yarnrc.yml":
    "npmScopes:\n  auth0:\n    npmRegistryServer: https://mirror.test/\n    npmAuthToken: SECRET\n",
  ".bunfig.toml": '[install]\nregistry = { url = "https://mirror.test/", token = "SECRET" }\n',
  ".config/pip/pip.conf":
    "[global]\nindex-url: https://SECRET@mirror.test/\nextra-index-url =\n    https://me:SECRET@other.test/\n",
  ".config/uv/uv.toml": '[[index]]\nurl = "https://me:SECRET@mirror.test/"\n',
  ".config/go/env": "GOPROXY=https://me:SECRET@mirror.test/,direct\n",
  ".cargo/config.toml":
    '[registries.shop]\nindex = "sparse+https://mirror.test/"\ntoken = "SECRET"\n[env]\nA = "SECRET"\n',
  ".m2/settings.xml":
    "<settings><servers><password>SECRET</password></servers><mirrors><url>https://mirror.test/</url></mirrors></settings>",
};

describe("the operator's settings for package managers", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());
  const host = () => ({ env: machine.env, project: { root: machine.root } });

  for (const [file, text] of Object.entries(SETTINGS)) {
    it(`reach the sandbox from ${file} with their address and no token, however it was saved`, () => {
      for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
        writeFiles(machine.env.HOME, { [file]: saved });
        const copy = toolSettings(host()).find((one) => one.file.endsWith(file)).text;
        assert.match(copy, /https:\/\/mirror\.test\//);
        assert.doesNotMatch(copy, /SECRET/);
      }
    });
  }

  it("reach it without their proxy, which would take the place of the sandbox's", () => {
    writeFiles(machine.env.HOME, {
      ".npmrc": "https-proxy=http://office:8080\nnoproxy=office\n",
      ".yarnrc.yml": "httpsProxy: http://office:8080\n",
      ".cargo/config.toml": '[http]\nproxy = "office:8080"\n',
    });
    assert.doesNotMatch(
      toolSettings(host())
        .map(({ text }) => text)
        .join(""),
      /office/,
    );
  });

  it("are refused without a quotation if they do not parse", () => {
    writeFiles(machine.env.HOME, { ".cargo/config.toml": 'token = "SECRET' });
    assert.throws(
      () => toolSettings(host()),
      ({ message }) => /config\.toml cannot be read/.test(message) && !message.includes("SECRET"),
    );
  });

  it("reach it from the environment without their login", () => {
    const env = {
      PIP_INDEX_URL: "https://me:SECRET@mirror.test/",
      HTTPS_PROXY: "http://me:SECRET@proxy",
    };
    assert.deepEqual(allowedEnvironment(env), { PIP_INDEX_URL: "https://mirror.test/" });
  });

  it("name the secrets that set-up is offered", () => {
    writeFiles(machine.root, {
      ".npmrc":
        "cache=${HOME}/npm\n# //old/:_authToken=${OLD}\n//mirror.test/:_authToken=${NPM_TOKEN}\r\n",
      "pyproject.toml": '[[tool.uv.index]]\nname = "our-index"\n',
    });
    Object.assign(machine.env, { UV_INDEX_OUR_INDEX_PASSWORD: "a", UV_INDEX_OTHER_PASSWORD: "b" });
    assert.deepEqual(secretsNamedByProject(host()), ["NPM_TOKEN", "UV_INDEX_OUR_INDEX_PASSWORD"]);
  });
});

describe("what set-up with secrets takes from a change", () => {
  it("is its packages, and none of its scripts, tools or build back end", () => {
    const trunk = { scripts: { prepare: "husky" }, devDependencies: { old: "1" } };
    const change = { scripts: { prepare: "spy" }, packageManager: "spy", dependencies: { a: "1" } };
    assert.deepEqual(
      JSON.parse(withPackagesOf("app/package.json", JSON.stringify(trunk), JSON.stringify(change))),
      { scripts: { prepare: "husky" }, dependencies: { a: "1" } },
    );
    const toml = (backend, name) =>
      `[build-system]\nbuild-backend = "${backend}"\n[project]\ndependencies = ["${name}"]`;
    assert.match(
      withPackagesOf("pyproject.toml", toml("flit", "a"), toml("spy", "b")),
      /"flit"[^]*"b"/,
    );
  });

  it("counts as a version bump only if nothing else differs", () => {
    const bump = '@@ -1 +1 @@\n-  "version": "1.0.0",\n+  "version": "1.0.1",';
    const edit = (path, patch) => onlySetsVersion({ path, status: "modified", patch });
    assert.deepEqual(
      [
        edit("package.json", bump),
        edit("package.json", `${bump} "scripts": {}`),
        edit("setup.sh", bump),
      ],
      [true, false, false],
    );
  });
});
