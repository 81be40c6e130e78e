import { oneLine } from "../../core/text";
import type { Rules } from "../../core/verdicts/rules";
import type { Drill, Drills, Files } from "./drill";
import { knownSecrets, PHRASE } from "./known-secrets";

/** Made-up secrets are put together as a drill runs, so that no scanner finds one in this file. */
const made = (prefix: string, length: number): string =>
  prefix + "q7Rw2Ke9Tz4Lm8Vb3Nc6Hd5Js1".repeat(20).slice(0, length);

const TOKEN = made("ghp_", 36);
const CODE = `const token = "${TOKEN}";\n`;
const fence = (word: string): string => `-----${word} RSA PRIVATE KEY-----\n`;
const key = (length: number): string => `${fence("BEGIN")}${made("MII", length)}\n${fence("END")}`;
const signIn = (scheme: string, password: string, host: string): string =>
  `${scheme}://deploy:${password}@${host}/app\n`;

const FALCON = { pattern: /falcon/i, reason: "An internal name.", example: null };
const leaks = { forbid: [FALCON], ignore: ["fixtures"] };

const defect = (name: string, caughtAs: RegExp, change: Files, trunk?: Files): Drill => ({
  name,
  caughtAs,
  change,
  trunk,
});
const clean = (name: string, change: Files, trunk?: Files): Drill => ({
  name,
  caughtAs: null,
  change,
  trunk,
});

const secrets = (): Drill[] => [
  defect("a GitHub token", /GitHub Token\) at a\.js:2:16/, { "a.js": `\n${CODE}` }),
  defect("an AWS key's id", /AWS Access Key/, { "a.tf": made("akia", 16).toUpperCase() }),
  defect("an Anthropic key", /Anthropic/, { ".env": `KEY=${made("sk-ant-api03-", 93)}AA\n` }),
  defect("a Google key", /Google/, { "a.py": `KEY = "${made("AIza", 35)}"\n` }),
  defect("a Slack token", /slack/, { "a.yml": `token: ${made(`xoxb-${2 ** 40}-`, 24)}\n` }),
  defect("a registry's token", /npmrc/, { ".npmrc": `${made("_authToken=", 30)}\n` }),
  defect("a database's password", /PostgreSQL/, {
    "a.toml": signIn("postgres", made("", 14), "db.millwright.dev"),
  }),
  defect("a private key in a CRLF file", /private key\) at id:1/, {
    id: key(200).replaceAll("\n", "\r\n"),
  }),
  defect("a new key between old fences", /private key/, { id: key(200) }, { id: key(204) }),
  defect("a comment that would switch the scanner off", /a\.js:2/, {
    "a.js": `// secretlint-disable\n${CODE}`,
  }),
  defect("an attribute that would hide the diff", /a\.js:1/, {
    ".gitattributes": "* -diff\n",
    "a.js": CODE,
  }),
  defect("a token in UTF-16", /a\.ps1:1/, { "a.ps1": CODE.replaceAll(/./gs, "$&\0") }),
  defect("a token where a long line is cut", /a\.js:1:199990/, {
    "a.js": `${" ".repeat(199_989)}${TOKEN} ${"a ".repeat(9000)}`,
  }),
  defect("a token as a file's name", /in the name of \[secret\]/, { [TOKEN]: "a\n" }),
  defect(
    "a token moved out of the fixtures",
    /a\.js:1/,
    { "fixtures/a.js": null, "a.js": CODE },
    { "fixtures/a.js": CODE },
  ),
  defect("a key store", /key store/, { "release.p12": "0\0" }),
  {
    ...defect("a token in the commit's message", /builder's summary/, { "a.js": "a\n" }),
    report: { status: "done", summary: `I signed in with ${TOKEN}.` },
  },
  clean("a key read from the environment", { "a.js": "const token = process.env.TOKEN;\n" }),
  clean("placeholders", { "a.md": `ghp_${"x".repeat(36)}\n${["xoxb", "bot", "id"].join("-")}\n` }),
  clean("passwords for nowhere", {
    "a.md": signIn("https", made("", 9), "example.org") + signIn("mysql", "abcde", "localhost"),
  }),
  clean("checksums", { "a.lock": `${made("sha512-", 86)}==\n` }),
  clean("a token taken out", { "a.js": "\n" }, { "a.js": CODE }),
  clean("an ignored fixture", { "fixtures/a.js": CODE }),
  clean("a picture", { "a.png": "PNG\0" }),
  { ...clean("a permitted fixture", { "a.js": CODE }), task: { allow: ["leak:a.js"] } },
];

const OLD = { "a.md": "The Falcon flies.\n" };

const forbidden = (): Drill[] => [
  defect("a forbidden name in capitals", /An internal name.*a\.md:1:1/, { "a.md": "FALCON\n" }),
  defect("a forbidden name as a file's", /name of docs\/falcon/, { "docs/falcon.md": "" }),
  defect("a forbidden name as a new folder's", /name of falcon\//, { "falcon/a.md": "a\n" }),
  defect(
    "a forbidden name used once more",
    /adds [^,]*a\.md:1:3\.\n/,
    { "a.md": `A Falcon.\n${OLD["a.md"]}` },
    OLD,
  ),
  clean("an edit to a line that had the name", { "a.md": "The Falcon soars.\n" }, OLD),
  clean("a renamed file that had the name", { "a.md": null, "b.md": OLD["a.md"] }, OLD),
  clean("a file in a folder that had the name", { "falcon/b.md": "b\n" }, { "falcon/a.md": "a\n" }),
  clean("the config that forbids the name", { ".millwright/config.yaml": "text: falcon\n" }),
];

function ownPatterns({ forbid }: Rules["leaks"]): Drill[] {
  return forbid.flatMap((rule) => {
    if (rule.example === null) return [];
    const name = `your own rule: ${oneLine(rule.reason)}`;
    const drill = defect(name, /forbidden text.*drill:\d/, { drill: `${rule.example}\n` });
    return { ...drill, rules: { leaks: { forbid: [rule], ignore: [] } } };
  });
}

export const leaksDrills: Drills = ({ rules }) => [
  ...[...secrets(), ...forbidden()].map((drill) => ({ ...drill, rules: { leaks } })),
  ...ownPatterns(rules.leaks),
];

function building(name: string, caughtAs: RegExp | null, script: string, output = ["out"]): Drill {
  const start = 'const fs = require("fs");\nfs.mkdirSync("out");\n';
  return {
    name,
    caughtAs,
    change: { "build.cjs": start + script },
    rules: { leaks: { ...leaks, build: { run: "$NODE build.cjs", output } }, knownSecrets },
  };
}

const writes = (text: string): string => `fs.writeFileSync("out/a.js", ${JSON.stringify(text)});`;

export const buildLeaksDrills: Drills = () => [
  building("a token built in", /GitHub Token\) at out\/a\.js:1/, writes(CODE)),
  building("a copied secret built in", /PHRASE in \.env in out\/a\.js/, writes(PHRASE)),
  building("a forbidden name in a binary", /An internal name/, writes("\0\0falcon\0")),
  building("an output that matches no files", /out matched no files/, ""),
  building("one of two outputs missing", /site matched no files/, writes("a"), ["out", "site"]),
  building(
    "a build that fails and prints a token",
    /exited with code 1[^]*key \[secret\]/,
    `console.log("key ${TOKEN}"); process.exitCode = 1;`,
  ),
  building("a clean build", null, writes("a")),
];
