// All that Millwright knows of one package manager or build tool. Each has a row in table.ts.
import { quote } from "shell-quote";
import type { DevServer } from "./dev-servers";

type Variables = Record<string, string>;

/** One folder of a project. Names are paths from there. */
export type Checkout = {
  has: (name: string) => boolean;
  /** Empty if there is no such file. */
  read: (name: string) => string;
  list: (folder: string) => string[];
  /** What a command prints, or nothing if it cannot run. */
  ask: (command: string) => string;
};

export type Check = { name: string; command: string };

/** `because` completes "Left out, as …". */
export type LeftOut = { command: string; because: string };

/** What `init` proposes for a project. */
export type Detected = {
  name: string;
  /** A folder in the language of the project's top is part of it, unless it has a lock file. */
  language?: "go" | "java" | "javascript" | "python" | "rust";
  setup?: string;
  /** The usual ones, for where the project's CI and hooks name no other. */
  checks: Record<string, string>;
  /** The check that stands for a command of the project's CI or hooks, if this toolchain knows it. */
  adopt?(command: string): Check | undefined;
  /** Installs the programs of these checks that `setup` may not bring. */
  setupFor?(commands: string[]): string | undefined;
  /** Usual checks that this project has and that cannot serve as such. */
  leftOut?: LeftOut[];
  /** Brings an empty database up to date. */
  migrate?: string;
  server?: DevServer;
  /** Where its installs fetch from. */
  hosts: string[];
};

/** A file of the operator's settings. The sandbox gets a copy that holds no token. */
export type SettingsFile = {
  /** Where it may be. `config` is the user's folder for settings. */
  places(env: Partial<Variables>, config: string): string[];
  format:
    | { kind: "npmrc" }
    | { kind: "lines"; separator: string; variableFor: (key: string) => string }
    | { kind: "toml" | "yaml"; keep: RegExp }
    | { kind: "text"; clean: (text: string) => string };
  /** Points the tool at the copy. Without one, the copy is put where the tool looks. */
  variable?: string;
  /** Where the tool looks in the sandbox, if not in `places`: in the cache, or the account's home. */
  inCache?: string;
  inAccountHome?: string;
  /** A project with this file gets a copy, even if the operator has no such settings. */
  neededBy?: string;
  /** A shell line that the copy relies on. */
  prelude?: string;
};

export type Toolchain = {
  detect?(checkout: Checkout): Detected | undefined;

  lockFiles?: string[];
  manifests?: string[];
  /** Manifests that hold no command. */
  plainManifests?: string[];
  /** The fields that only list packages, in a manifest that may also name scripts or tools. */
  packageFields?: { file: string; format: "json" | "toml"; fields: string }[];
  /** Each turns a command that installs what is locked into one that also updates the lock file. */
  unlock?: [RegExp, string][];

  /** Variables that pass from this machine into a session. Those for a registry lose their login. */
  hostVariables?: string[];
  registryVariables?: string[];
  /** Where it is installed, which the sandbox opens. A `$NAME` counts where that variable is set. */
  installs?: string[];
  /** Variables that move its part of the home folder, which stays closed. */
  homeVariables?: string[];
  /** No build needs these, so no grant opens them. */
  credentials?: string[];
  settings?: Record<string, SettingsFile>;
  /** Files of a project that may name a variable with a registry's login. */
  loginFiles?: string[];
  /** It looks for a login in a variable with this prefix and the name of a registry in these files. */
  namedLogins?: { prefix: string; files: string[] }[];

  /** The operator's own builds run what lies there, so no grant lets a session write to it. */
  operatorCaches?: string[];
  /** The folder in Millwright's cache that each variable names. */
  caches?: Variables;
  /** More of them, by what exists. A relative path starts at the checkout. */
  moreCaches?(exists: (path: string) => boolean, env: Partial<Variables>): Variables | false;
  /** Shell lines that it needs in the sandbox. */
  prelude?: string[];
  /** The operator's own values for these would name their caches. */
  unset?: string[];
  /** A shell line that makes it forget which tests passed. `inCache` gives a quoted path. */
  forgetPasses?(inCache: (folder: string) => string): string;
  /** Through a hard link, an edit to an installed file would reach the cache and other worktrees. */
  installByCopying?: Variables;
  /** Keeps what it installs inside the worktree, where one change cannot be taken for another. */
  installInWorktree?: Variables;
  installWithoutScripts?: Variables;
  installFromCache?: Variables;

  /** How its download errors begin. Some tools download while a check runs. */
  failedDownload?: RegExp[];
};

/** Hosts come from the operator's own tools and lock files, so a company's mirror is the one named. */
export function hostsIn(text: string): string[] {
  const found = text.matchAll(/https?:\/\/(?:[^@\s/]*@)?([\w.-]+)/g);
  return [...new Set([...found].flatMap(([, host]) => host ?? []))];
}

export function inFolder(folder: string, command: string): string {
  return folder === "." ? command : `cd ${quote([folder])} && ${command}`;
}

/** The folders that a workspace's patterns stand for. Some may hold no package. */
export function workspaceFolders({ list }: Checkout, patterns: string[]): string[] {
  return patterns.flatMap((pattern) => {
    const [, parent] = /^(.*?)\/\*/.exec(pattern) ?? [];
    return parent ? list(parent).map((name) => `${parent}/${name}`) : [pattern];
  });
}

/** The operator's mirrors if the text names any, or else the public registry. */
export function hostsInOr(text: string, ...usual: string[]): string[] {
  const hosts = hostsIn(text);
  return hosts.length > 0 ? hosts : usual;
}

/** An `adopt` that takes a command as it is. The first pattern that matches names the check. */
export function adopting(patterns: Record<string, RegExp>): (command: string) => Check | undefined {
  return (command) => {
    const name = Object.keys(patterns).find((one) => patterns[one]?.test(command));
    return name === undefined ? undefined : { name, command };
  };
}

/** Whether a script or a target with this name is likely to check the code and change nothing. */
export function namesCheck(name: string): boolean {
  const words = name.toLowerCase().split(/[^a-z\d]+/);
  const checks = /^(.*(test|lint|check)s?|types?|tsc|build|compile|verify|validate|vet|unit|ci)$/;
  const acts =
    /^(fix|write|update|watch|dev|ui|release|publish|deploy|push|prod|production|staging|upload|bench.*|docs?|docker)$/;
  return words.some((word) => checks.test(word)) && !words.some((word) => acts.test(word));
}

/** On macOS, some tools keep their settings in the second place. */
export function inUserConfig(config: string, name: string): string[] {
  return [`${config}/${name}`, `~/Library/Application Support/${name}`];
}

export function variableName(...words: string[]): string {
  return words
    .join("_")
    .toUpperCase()
    .replaceAll(/[\W_]+/g, "_");
}
