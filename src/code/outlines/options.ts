// Command-line options, as the usual libraries of each language declare them.
import type { Declaration } from "../outline";
import { children, descendants, field, lineOf, type Node, stringOf, textOf } from "./nodes";
import { unquoted } from "./nodes";

function option(node: Node, name: string, isRequired = false): Declaration {
  const typed = name.startsWith("-") ? name : `${name.length === 1 ? "-" : "--"}${name}`;
  return { name: typed, line: lineOf(node), isOptional: !isRequired };
}

function flagsIn(text = ""): string[] {
  return text.startsWith("-") ? (text.match(/(?<![\w<[-])--?[a-z\d][\w-]*/gi) ?? []) : [];
}

const argumentsOf = (call: Node): Node[] => children(field(call, "arguments"));

function keyedOptions(object: Node | undefined): Declaration[] {
  return children(object, "pair").flatMap((pair) => {
    const name = unquoted(textOf(pair, "key"));
    const settings = textOf(pair, "value");
    const short = /\b(short|shortFlag|alias):\s*["'](\w)["']/.exec(settings)?.[2];
    const isRequired = /\b(demandOption|isRequired):\s*true/.test(settings);
    return [option(pair, name, isRequired), ...(short ? [option(pair, short)] : [])];
  });
}

/** commander, cac, yargs, meow and Node's parseArgs. */
export function typescriptOptions(root: Node): Declaration[] {
  if (!/[oO]ption|parseArgs|meow/.test(root.text)) return [];
  const isYargs = root.text.includes("yargs");
  return descendants(root, "call_expression", "new_expression").flatMap((call) => {
    const callee = field(call, "function") ?? field(call, "constructor");
    const name = textOf(callee, "property") || callee?.text || "";
    if (/^(parseArgs|meow)$/.test(name)) {
      const settings = children(argumentsOf(call).at(-1), "pair");
      const table = settings.find((pair) => /^(options|flags)$/.test(textOf(pair, "key")));
      return keyedOptions(field(table, "value"));
    }
    if (!/^(options?|requiredOption|Option|createOption)$/.test(name)) return [];
    const [first, settings] = argumentsOf(call);
    const text = stringOf(first);
    if (!isYargs || text?.startsWith("-"))
      return flagsIn(text).map((flag) => option(first ?? call, flag, name === "requiredOption"));
    const isRequired = /\bdemandOption:\s*true/.test(settings?.text ?? "");
    return text ? [option(first ?? call, text, isRequired)] : keyedOptions(first);
  });
}

/** argparse, optparse, click and typer. */
export function pythonOptions(root: Node): Declaration[] {
  return descendants(root, "call").flatMap((call) => {
    if (!/(^|\.)(add_argument|add_?option|[oO]ption)$/.test(textOf(call, "function"))) return [];
    const given = argumentsOf(call);
    const isRequired = given.some(({ text }) => /^required\s*=\s*True$/.test(text));
    const flags = given.flatMap((argument) => flagsIn(stringOf(argument)));
    return flags.map((flag) => option(call, flag, isRequired));
  });
}

const GO_DECLARER =
  /(\bp?flags?|Flags\(\)|[fF]lagSet|Flags|\bfs?)\.((Bool|String|U?[iI]nt\d*|Float\d+|Duration|Count|Text)(Slice|Array|To\w+?)?(Var)?|Var|Func)P?$/;

/** flag, pflag, cobra and urfave/cli. */
export function goOptions(root: Node): Declaration[] {
  if (!/flag/i.test(root.text)) return [];
  return descendants(root, "call_expression", "composite_literal").flatMap((node) => {
    if (node.type === "composite_literal") {
      const isFlag = /^cli\.\w+Flag$/.test(textOf(node, "type"));
      const name = isFlag && /\bName:\s*"([\w-]+)/.exec(node.text)?.[1];
      return name ? [option(node, name)] : [];
    }
    const callee = textOf(node, "function");
    if (!GO_DECLARER.test(callee)) return [];
    const at = /VarP?$/.test(callee) ? 1 : 0;
    const names = argumentsOf(node).slice(at, at + (callee.endsWith("P") ? 2 : 1));
    return names.flatMap((name) => stringOf(name) || []).map((name) => option(node, name));
  });
}

function derivedOptions(attribute: Node): Declaration[] {
  if (!/^#\[(arg|clap|structopt)\(/.test(attribute.text)) return [];
  let owner = attribute.nextNamedSibling;
  while (owner && /attribute|comment/.test(owner.type)) owner = owner.nextNamedSibling;
  const own = textOf(owner, "name").replace(/^r#/, "").replaceAll("_", "-");
  const keys = /[(,]\s*(long|short|(?:visible_)?alias)\s*(?:[=(]\s*["']([\w-]+)["']|(?=[,)]))/g;
  return [...attribute.text.matchAll(keys)].map(([, key, given]) =>
    option(attribute, given ?? (key === "short" ? own.slice(0, 1) : own)),
  );
}

/** clap's derive and builder forms. */
export function rustOptions(root: Node): Declaration[] {
  if (!/clap|structopt|Arg::|#\[arg\(/.test(root.text)) return [];
  const built = descendants(root, "call_expression").flatMap((call) => {
    const method = textOf(field(call, "function"), "field");
    const [name] = /^(long|short|(visible_)?alias)$/.test(method) ? argumentsOf(call) : [];
    return name?.type.endsWith("_literal") ? [option(name, unquoted(name.text))] : [];
  });
  return [...descendants(root, "attribute_item").flatMap(derivedOptions), ...built];
}
