import { basename } from "node:path";
import { parseEnv } from "node:util";
import { parseAllDocuments, visit } from "yaml";
import { secretsOfSetting } from "../../core/secrets/classify";
import type { Secret } from "../../core/secrets/secret";

/** A setting that is `onlyIfNamed` was found among code, comments or data. */
type Setting = { name: string; value: string; onlyIfNamed?: boolean };

const ENV_FILE = /(^|\.)(env|envrc|vars|secrets?)($|[.-])/i;
const TREE_FILE = /\.(jsonc?|ya?ml)$/i;
const INI_FILE = /\.(ini|cfg|conf|cnf|toml|properties|tfvars)$|^\.\w+rc$|^credentials$/i;
const KEY_STORE = /\.(p12|pfx|jks|keystore|der|key)$/i;

/** A file with more values than this is data, in which ids and names look like secrets. */
const MAX_SETTINGS = 200;
const MAX_SETTINGS_FILE_LENGTH = 32_000;
const KEY_STORE_SAMPLE = 48;

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END /gs;
const QUOTED =
  /([\w.-]{1,100})(?:["'\]]{0,2}[ \t]*(?:=>|[:=])|(?<=\(["'][\w.-]+)["'],)[ \t]*(["'`])((?:\\.|(?!\2)[^\\\n]){1,4000})\2/g;
const BARE = /^[ \t#;]*(?:export[ \t]+)?([^\s=]{1,200}?)[ \t]*(?:=|:[ \t])[ \t]*([^\s"'`].*)$/gm;
const ELEMENT = /<([\w.-]+)>([^<\n]+)<\/\1>/g;
const ADDRESS = /\b[a-z][\w+]{0,20}:\/\/[^\s"'`<>/]+@[^\s"'`<>]+/gi;
const PASSWORD_FILES: [name: RegExp, password: RegExp][] = [
  [/^[._]netrc$/, /\bpassword\s+(\S+)/g],
  [/pgpass/, /^(?:[^:\n]*:){4}(.+)$/gm],
];

function inTree(text: string): Setting[] {
  const settings: Setting[] = [];
  // JSON is YAML too. A file with a fault still gives the values that could be read.
  for (const document of parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false })) {
    visit(document, {
      Scalar(key, { value }, parents) {
        const pair = parents.findLast((parent) => "key" in parent);
        const name = pair && "key" in pair ? String(pair.key) : "";
        if (key !== "key") settings.push({ name, value: String(value) });
      },
    });
  }
  return settings;
}

function inEnvFile(text: string): Setting[] {
  return Object.entries(parseEnv(text)).flatMap(([name, value = ""]) =>
    /^[{[]\s*["{]/.test(value) ? inTree(value) : [{ name, value }],
  );
}

/** Programs disagree on where a comment starts and what a backslash means, so each reading counts. */
function assignments(text: string, isSettings: boolean): Setting[] {
  const quoted = [...text.matchAll(QUOTED)].flatMap(([, name = "", , value = ""]) =>
    [value, value.replaceAll(/\\(["'`\\$])/g, "$1")].map((one) => ({ name, value: one })),
  );
  // In code, what stands after "=" without quotes is an expression.
  const bare = [...(isSettings ? text.matchAll(BARE) : [])].map(([, name = "", value = ""]) => ({
    name,
    value: value.replace(/\s[#;].*/, ""),
  }));
  return [...quoted, ...bare.filter(({ value }) => !/^[{[|>]/.test(value))];
}

function elsewhere(file: string, text: string): Setting[] {
  const passwords = PASSWORD_FILES.filter(([name]) => name.test(file)).flatMap(([, password]) => [
    ...text.matchAll(password),
  ]);
  return [
    ...passwords.map(([, value = ""]) => ({ name: "password", value })),
    ...[...text.matchAll(ELEMENT)].map(([, name = "", value = ""]) => ({ name, value })),
    ...[...text.matchAll(ADDRESS)].map(([value]) => ({ name: "an address", value })),
  ];
}

function settingsIn(file: string, text: string): Setting[] {
  const [isTree, isIni] = [TREE_FILE.test(file), INI_FILE.test(file)];
  const isEnv = !isTree && (ENV_FILE.test(file) || /^(export )?[A-Z][A-Z\d_]+=\S/m.test(text));
  const isShort = text.length <= MAX_SETTINGS_FILE_LENGTH;
  const isPlain = /^\.?[^.]+(\.txt)?$/.test(file);
  const assigned = assignments(text, isEnv || isIni || isPlain || (isTree && !isShort));
  const live = text.replaceAll(/^[ \t]*[#;].*/gm, "");
  const own = [
    ...(isTree && isShort ? inTree(text) : []),
    ...(isEnv ? inEnvFile(text) : []),
    ...(isIni ? assignments(live, true) : []),
  ];
  // Such as Rails' master.key, which holds nothing but its value.
  const isLoneValue = !isTree && isShort && /^[^\s=:]+=*$/.test(text.trim());
  return [
    ...(isLoneValue ? [{ name: "", value: text }] : []),
    ...own.map((setting) => ({ ...setting, onlyIfNamed: own.length > MAX_SETTINGS })),
    ...[...assigned, ...elsewhere(file, text)].map((one) => ({ ...one, onlyIfNamed: true })),
  ];
}

/** Its lines, wherever they stand: in a file of its own, or with `\n` for line ends in a value. */
function privateKeys(text: string): string[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(
    ([, body = ""]) => body.replaceAll(/\\[rn]/g, "\n").match(/[A-Za-z\d+/]{40,}/g) ?? [],
  );
}

/** A sample is enough to identify a binary file. Copies are searched as text without zero bytes. */
function sampleOf(content: Buffer): string[] {
  const stretches = content.toString().replaceAll("\0", "").split(/\s/);
  const long = stretches.findLast(({ length }) => length >= KEY_STORE_SAMPLE);
  return long ? [long.slice(0, KEY_STORE_SAMPLE)] : [];
}

function textOf(content: Buffer): string | undefined {
  const isUtf16 = content[0] === 0xff && content[1] === 0xfe;
  const text = new TextDecoder(isUtf16 ? "utf-16le" : "utf-8").decode(content);
  const isBinary = text.includes("\0") || text.split("\uFFFD").length > text.length / 10 + 1;
  return isBinary ? undefined : text.replaceAll(/\r\n?/g, "\n");
}

/** `path` is only for naming them. */
export function secretsInFile(path: string, content: Buffer): Secret[] {
  const file = basename(path);
  const text = textOf(content);
  const whole = (value: string): Secret => ({ source: `the key in ${path}`, value });
  if (text === undefined) return KEY_STORE.test(file) ? sampleOf(content).map(whole) : [];

  const settings = settingsIn(file, text).filter(({ value }) => !value.includes("-----BEGIN "));
  const found = settings.flatMap(({ name, value, onlyIfNamed }) => {
    if (name === "") return secretsOfSetting(file.replace(/\.txt$/, ""), value).map(whole);
    const source = `${name} in ${path}`;
    return secretsOfSetting(name, value, onlyIfNamed).map((part) => ({ source, value: part }));
  });
  return [...found, ...privateKeys(text).map(whole)];
}
