// Reads a project's commitlint config. One in JavaScript or TypeScript is never run: the literal values
// in its text are read, and a rule that is computed is left to the project's history.
import { parse } from "yaml";
import * as z from "zod";
import {
  type Convention,
  CONVENTIONAL,
  type TypePrefix,
  USUAL_TYPES,
} from "../core/commits/convention";
import { unlessBroken } from "../core/refusal";

const SCRIPT_ENDINGS = ["js", "cjs", "mjs", "ts", "cts", "mts"];

/** In commitlint's order of preference. */
export const COMMITLINT_FILES = [
  "package.json",
  "package.yaml",
  ".commitlintrc",
  ...["json", "yaml", "yml", ...SCRIPT_ENDINGS].map((ending) => `.commitlintrc.${ending}`),
  ...SCRIPT_ENDINGS.map((ending) => `commitlint.config.${ending}`),
];

const names = z.union([z.string().transform((name) => [name]), z.array(z.string())]);
const configSchema = z.object({
  extends: names.catch([]),
  rules: z.record(z.string(), z.unknown()).catch({}),
});
type Config = z.infer<typeof configSchema>;

/** A level, a condition and a value. A script may name the level, as `RuleConfigSeverity.Error`. */
const ruleSchema = z
  .array(z.unknown())
  .min(1)
  .transform(([level, when, value]) => ({
    isOn: !/^0$|Disabled$/.test(String(level)),
    isNever: when === "never",
    value,
  }));
type Rule = z.infer<typeof ruleSchema>;

const STRING_OR_COMMENT = /(["'`])(?:\\.|(?!\1)[^\\\n])*\1|\/\/.*|\/\*[^]*?\*\//g;
const KEY_AND_LIST = /["']?([a-z-]+)["']?\s*:\s*(\[(?:[^[\]{}]|\[[^[\]]*\])*\]|["'][^"'\n]*["'])/g;
/** A bare word in a list is a variable or a spread, unless it is the rule's level. */
const COMPUTED = /(?<!^)[[,]\s*(?!Infinity)[A-Za-z_$.(]/;

function literalsIn(script: string): Config {
  const code = script.replaceAll(STRING_OR_COMMENT, (text, quote?: string) =>
    quote === undefined ? " " : quote === "`" ? JSON.stringify(text.slice(1, -1)) : text,
  );
  const entries = [...code.matchAll(KEY_AND_LIST)].flatMap(([, key = "", value = ""]) =>
    COMPUTED.test(value.replaceAll(STRING_OR_COMMENT, '""'))
      ? []
      : [[key, unlessBroken((): unknown => parse(value.replaceAll(/\s+/g, " ")))] as const],
  );
  const rules = Object.fromEntries(entries);
  return {
    extends: names.safeParse(rules.extends).data ?? (/\bextends\b/.test(code) ? ["?"] : []),
    rules,
  };
}

function configIn(file: string, text: string): Config | undefined {
  if (/\.[cm]?[jt]s$/.test(file)) return literalsIn(text);
  if (file.startsWith("package.") && !text.includes("commitlint")) return undefined;
  const data = unlessBroken((): unknown => parse(text, { logLevel: "error", uniqueKeys: false }));
  return file.startsWith("package.")
    ? z.object({ commitlint: configSchema }).safeParse(data).data?.commitlint
    : configSchema.safeParse(data).data;
}

const STRICT: Convention = { ...CONVENTIONAL, letterCase: "neverUpperFirst" };

/** A shared config is code in a package, so only commitlint's own two are known. */
function presetOf(extended: string[], fromHistory: Convention): Convention {
  if (extended.some((name) => /(^|\/)config-conventional$/.test(name)))
    return { ...STRICT, maxLineLength: 100 };
  if (extended.some((name) => /(^|\/)config-angular$/.test(name))) {
    const types = USUAL_TYPES.filter((type) => type !== "chore");
    return { ...STRICT, prefix: { kind: "type", types, scope: "optional" }, maxLength: 72 };
  }
  return extended.length === 0 || fromHistory.prefix ? fromHistory : CONVENTIONAL;
}

type Rules = (name: string) => Rule | undefined;

function allowedBy(rule: Rule | undefined): string[] | undefined {
  const listed = rule?.isOn && !rule.isNever ? names.safeParse(rule.value).data : undefined;
  return listed?.length ? listed : undefined;
}

function prefixUnder(rule: Rules, { prefix }: Convention): Convention["prefix"] {
  const [types, scopes] = [allowedBy(rule("type-enum")), allowedBy(rule("scope-enum"))];
  const needsType = rule("type-empty")?.isOn && rule("type-empty")?.isNever;
  if (prefix?.kind !== "type" && !types && !needsType) return prefix;
  const usual: TypePrefix =
    prefix?.kind === "type" ? prefix : { kind: "type", types: USUAL_TYPES, scope: "optional" };
  const empty = rule("scope-empty");
  const scope = empty?.isOn ? (empty.isNever ? "required" : "forbidden") : usual.scope;
  return { kind: "type", types: types ?? usual.types, scope, ...(scopes && { scopes }) };
}

function caseUnder(rule: Rule | undefined, { letterCase }: Convention): Convention["letterCase"] {
  const cases = names.safeParse(rule?.value).data;
  if (rule?.isOn === false) return undefined;
  if (!rule || !cases) return letterCase;
  const hasSentence = cases.some((name) => name.startsWith("sentence"));
  const hasLower = cases.some((name) => name.startsWith("lower"));
  if (rule.isNever) return hasSentence ? "neverUpperFirst" : hasLower ? "upperFirst" : letterCase;
  return hasSentence ? "upperFirst" : hasLower ? "lower" : letterCase;
}

function limitUnder(rule: Rule | undefined, otherwise: number | undefined): number | undefined {
  if (rule?.isOn === false || rule?.value === "Infinity") return undefined;
  return z.int().positive().safeParse(rule?.value).data ?? otherwise;
}

/** `files` holds those of `COMMITLINT_FILES` that exist. What the rules leave open is as in the history. */
export function withCommitlint(fromHistory: Convention, files: Map<string, string>): Convention {
  const [config] = COMMITLINT_FILES.flatMap((file) => {
    const text = files.get(file);
    return (text !== undefined && configIn(file, text)) || [];
  });
  if (!config) return fromHistory;
  const rule: Rules = (name) => ruleSchema.safeParse(config.rules[name]).data;
  const preset = presetOf(config.extends, fromHistory);
  const stop = rule("subject-full-stop");
  const wantsSignOff = [rule("signed-off-by"), rule("trailer-exists")].some(
    (one) =>
      one?.isOn && !one.isNever && /^Signed-off-by/i.test(allowedBy(one)?.[0] ?? "Signed-off-by"),
  );
  return {
    prefix: prefixUnder(rule, preset),
    letterCase: caseUnder(rule("subject-case"), preset),
    endsWithStop: stop?.isOn ? !stop.isNever : preset.endsWithStop,
    maxLength: limitUnder(rule("header-max-length"), preset.maxLength),
    maxWordsLength: limitUnder(rule("subject-max-length"), undefined),
    maxLineLength: limitUnder(rule("body-max-line-length"), preset.maxLineLength),
    isSignedOff: wantsSignOff || fromHistory.isSignedOff,
  };
}
