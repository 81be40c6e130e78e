// Tells the secrets among a project's settings from its ports, hosts and modes.

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

/** Names are compared as `lower_case_words`. */
const NAMES_A_SECRET = new RegExp(
  `${anyOf("secret password passwd phrase token credential apikey")}|(?:^|_)${anyOf(`
    keys? pass pwd pw auth authorization salt pepper private signature sig cookie mnemonic pat`)}(?:_|$)`,
);
const NAMES_A_SETTING = new RegExp(
  `(?:^|_)${anyOf(`
    env environment mode level stage profile region zone tz timezone locale lang name user username
    email from host hostname domain origins? port url uri endpoint path file dir folder bucket db
    database schema table queue topic prefix project model version type driver provider backend
    algorithm alg method header scopes? issuer audience ttl timeout expiry format title description
    image tag branch registry options opts flags debug limit length size age seconds ms`)}$`,
);
/** Bundlers put these in what browsers download. */
const NAMES_A_PUBLIC_VALUE = /^(?:vite|react_app|vue_app|gatsby)_|(?:^|_)(?:public|publishable)_/;
const NEVER_PUBLIC = /secret|password|private/;

const STAND_IN = new RegExp(
  `^${anyOf(`
    password passw0rd password1(?:23)? secret postgres(?:ql)? mysql mariadb mongo(?:db)? rabbitmq
    minioadmin admin(?:istrator)? localhost development production testing default disabled
    undefined required optional change.?(?:me|it|this) replace.?me placeholder not.?(?:needed|set|used)
    no.?key.?(?:needed|required) lm.?studio anything 12345678?9?0?`)}$`,
  "i",
);
const TEMPLATE = /^(?:<.*>|\{\{.*\}\}|\$\{.*\}|\$\(.*\)|\$[A-Z_]+|%\w+%)$|^your[-_ ]|^(.)\1*$|x{6}/;

const PATH = /^(?:\.{1,2}|~)?\/[\w .@/-]*$|^[A-Za-z]:\\/;
const ORDINARY = [
  /^[A-Za-z][a-z]{0,18}$|^[A-Z_]+$/, // a word, or a constant's name
  /^v?[\d .,:TZ+-]+[a-z]{0,7}$/i, // a number, a version, a date or a duration
  /^[\w+.-]+@[\w.-]+$/, // an email address
  /^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?$|^[\w-]+:\d+$/, // a host, or a file's name
  /^[\w.@-]+(?:\/[\w.-]+)+$/, // a relative path, or a time zone
  /[\s,]|\$\{/, // prose, a list, or text that is made of other settings
];

const MIN_PASSWORD_LENGTH = 6;
const MIN_WORD_LENGTH = 8;
const MIN_UNNAMED_LENGTH = 12;

const URL_PARTS = /^[a-z][\w+.:-]*:\/\/(?:([^/\s]*)@)?[^/?#\s]*([^?#\s]*)(?:\?([^#\s]*))?/i;

function wordsOf(name: string): string {
  const spaced = name.replaceAll(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
  return spaced
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .join("_");
}

export const namesASecret = (name: string): boolean => NAMES_A_SECRET.test(wordsOf(name));

/** A run of letters and digits that no person would have typed. */
function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Za-z\d]{16,}/g) ?? [];
  return runs.some((run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]/g) ?? []).length >= 5);
}

/** False for what is too short or too common to search for, such as a local server's placeholder key. */
export function canBeSecret(value: string): boolean {
  const isMixed = /[a-z]/i.test(value) && /[^a-z]/i.test(value);
  const isLongEnough = value.length >= (isMixed ? MIN_PASSWORD_LENGTH : MIN_WORD_LENGTH);
  return isLongEnough && !STAND_IN.test(value);
}

const isFilledIn = (value: string): boolean => canBeSecret(value) && !TEMPLATE.test(value);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The parts of `a=1&b=2` or `Server=db;Password=x`. */
function inPairs(text: string, separator: string): string[] {
  return text.split(separator).flatMap((pair) => {
    const [, name = "", value = ""] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
    return secretsOfSetting(name, value, true);
  });
}

/** The secrets in a URL: its password, and any token such as a webhook's. */
function inUrl([, login = "", path = "", query = ""]: RegExpExecArray): string[] {
  const [user = "", ...rest] = login.split(":");
  const password = rest.join(":");
  const parts = [
    ...(password === user ? [] : [password].filter(isFilledIn)),
    ...[user, ...path.split("/")].filter(looksRandom),
    ...inPairs(query, "&"),
  ];
  return parts.flatMap((part) => [part, decoded(part)]);
}

/**
 * The secret parts of one setting: usually all of its value, or none. With `onlyIfNamed`, as for
 * data and code, a value counts only if its name says that it is a secret.
 */
export function secretsOfSetting(name: string, written: string, onlyIfNamed = false): string[] {
  const value = written.trim().replace(/^(?:Bearer|Basic|Token) +(?=\S+$)/i, "");
  const words = wordsOf(name);
  if (NAMES_A_PUBLIC_VALUE.test(words) && !NEVER_PUBLIC.test(words)) return [];
  const url = URL_PARTS.exec(value);
  if (url) return onlyIfNamed && !url[1] && !NAMES_A_SECRET.test(words) ? [] : inUrl(url);
  if (/^[\w ]+=[^;]+;[\w ]+=/.test(value)) return inPairs(value, ";");
  if (!isFilledIn(value) || (PATH.test(value) && !looksRandom(value))) return [];
  const [isSecret, isSetting] = [namesASecret(name), NAMES_A_SETTING.test(words)];
  // In data, "key" is usually a label, and "password" may be a form's caption.
  const isCaption = onlyIfNamed && !looksRandom(value) && (words === "key" || /\s/.test(value));
  if (isSecret && !isSetting) return isCaption ? [] : [value];
  // A name that suggests both, such as PASSWORD_DB or TOKEN_TTL, is decided by the value.
  if (isSetting && (!isSecret || words.endsWith("name"))) return [];
  if (onlyIfNamed || value.length < MIN_UNNAMED_LENGTH) return [];
  const isToken = looksRandom(value) && !/\s/.test(value);
  return isToken || !ORDINARY.some((shape) => shape.test(value)) ? [value] : [];
}
