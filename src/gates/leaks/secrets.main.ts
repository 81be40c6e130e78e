// The rules that know a secret by its shape. A bundle of its own, loaded on first use.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export type Match = { at: number; text: string; what: string };

type Messages = Record<string, { en(values: Record<string, string>): string }>;
type Report = { range: [number, number]; message: { what: string; values: string[] } };

/** The part of secretlint's rule interface that the preset uses. */
type Rule = {
  meta: { id: string };
  create(context: object, options: object): { file(source: object): void };
};

/** A change must not be able to switch the scanner off with a comment. */
const scanners = (rules as unknown as Rule[]).filter(({ meta }) => !meta.id.endsWith("comments"));

const BEYOND_THE_PRESET = {
  "Anthropic token": /\bsk-ant-(?:oat|ort|admin)\d\d-[\w-]{80,}/g,
  "Google API key": /\bAIza[\w-]{35}(?![\w-])/g,
  "PyPI token": /\bpypi-AgEIcHlwaS5vcmc[\w-]{50,}/g,
};

const PLACEHOLDER = /example|your[-_]|x{6}|0{12}/i;
const SIGN_IN = /^[\w+:]+:\/\/[^:]*:(?<password>[^@]*)@(?<host>[\w.-]*)/;
const NOWHERE = /(^|\.)(example\.(com|org|net)|example|test|invalid|localhost)$|^127\./i;
const STOCK_PASSWORD = /^(pass|passwd|secret|token|test|changeme)$/i;

function isHarmless({ what, text }: Match): boolean {
  // The rule matches any twelve digits after "account", and an account id gives no access.
  if (what === "AWS Account ID") return true;
  // The rule matches any hyphenated words after the prefix. A real token holds its team's number.
  if (what === "slack token") return !/\d{6}/.test(text) || PLACEHOLDER.test(text);
  // Much of a key's encoding is zeros, which read as a placeholder.
  if (what === "private key") return false;
  const { password, host } = SIGN_IN.exec(text)?.groups ?? {};
  if (password === undefined || host === undefined) return PLACEHOLDER.test(text);
  return NOWHERE.test(host) || STOCK_PASSWORD.test(password) || PLACEHOLDER.test(password);
}

/** A rule's message quotes the secret, so only the words before it are kept. */
function translator(
  messages: Messages,
): (id: string, values: Record<string, string>) => Report["message"] {
  return (id, values) => {
    const words = messages[id]?.en({}) ?? id;
    return { what: words.replaceAll(/^found |[(:].*/g, ""), values: Object.values(values) };
  };
}

/** secretlint's own runner keeps timings of every call for ever, so the rules are called directly. */
function presetMatches(path: string, content: string): Match[] {
  const matches: Match[] = [];
  const report = ({ range: [start, end], message: { what, values } }: Report): void => {
    // Some ranges start at the name before the secret, and stop short of its end.
    const quoted = values.find((value) => value.length === end - start);
    const at = quoted === undefined ? -1 : content.indexOf(quoted, start);
    const from = Math.max(at, start);
    matches.push({ at: from, text: content.slice(from, from + end - start), what });
  };
  const context = { createTranslator: translator, report };
  // With no extension, no rule looks for the file on disk.
  const source = { content, filePath: path, ext: "" };
  for (const rule of scanners) rule.create(context, { enableIDScanRule: true }).file(source);
  return matches;
}

export function findSecrets(path: string, content: string): Match[] {
  const others = Object.entries(BEYOND_THE_PRESET).flatMap(([what, pattern]) =>
    [...content.matchAll(pattern)].map(({ index, 0: text }) => ({ at: index, text, what })),
  );
  return [...presetMatches(path, content), ...others].filter((match) => !isHarmless(match));
}
