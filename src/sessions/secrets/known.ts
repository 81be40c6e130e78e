// Every secret whose value this machine knows. The engine and each worker have their own.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { isUserName } from "../../core/decisions/grants";
import { canBeSecret, secretsOfSetting } from "../../core/secrets/classify";
import { holds, type Secret } from "../../core/secrets/secret";
import { FileMemo } from "../../system/fingerprint";
import { pathsMatching, splitEntries } from "../../system/globs";
import type { Keyring } from "../keys";
import type { ChannelBase } from "../runners/runner";
import { secretsInFile } from "./formats";
import { heldByTrunk, type Repository } from "./on-trunk";

/** A copied folder can be a whole data set. What `copy` names itself comes first, then each level. */
const MAX_ENTRIES = 2000;
const MAX_FILE_BYTES = 256 * 1024;
const MAX_BYTES = 4 * 1024 * 1024;
/** Copying searches afresh, so no file that a worktree has is missed. */
const SEARCH_AGE_MS = 30_000;
const INSTALLED = new Set([".git", "node_modules", ".venv", "venv", "vendor", "__pycache__"]);

const memo = new FileMemo<Secret[]>();

function secretsAt(file: string, shownAs: string): Secret[] {
  try {
    return memo.get([file], () => secretsInFile(shownAs, readFileSync(file)));
  } catch {
    // What cannot be read here cannot be copied to a worktree either.
    return [];
  }
}

/** Links are followed, as they are when the files are copied. */
function look(path: string): { names: string[]; bytes: number } {
  try {
    const found = statSync(path);
    const names = found.isDirectory() ? readdirSync(path) : [];
    return { names, bytes: found.isFile() ? found.size : Infinity };
  } catch {
    return { names: [], bytes: Infinity };
  }
}

function secretsInCopies(root: string, copy: readonly string[]): Secret[] {
  const secrets: Secret[][] = [];
  const paths = splitEntries(copy).wanted.flatMap((one) => pathsMatching(root, one, SEARCH_AGE_MS));
  let bytesLeft = MAX_BYTES;
  for (const path of paths) {
    const { names, bytes } = look(join(root, path));
    if (bytes <= Math.min(MAX_FILE_BYTES, bytesLeft)) {
      secrets.push(secretsAt(join(root, path), path));
      bytesLeft -= bytes;
    }
    const room = Math.max(0, MAX_ENTRIES - paths.length);
    const inside = names.filter((name) => !INSTALLED.has(name)).slice(0, room);
    paths.push(...inside.map((name) => posix.join(path, name)));
  }
  return secrets.flat();
}

type Settings = {
  channels: ChannelBase[];
  forges: { tokenEnv?: string }[];
  telegram?: { tokenEnv?: string };
  executor?: { apiKeyEnv?: string; tls: { key?: string } | null };
};

type Sources = Keyring & {
  /** Undefined while the file cannot be used. */
  settings: Settings | undefined;
  repository: Repository;
  /** The values of the set-up secrets, by name. */
  setupSecrets: Record<string, string>;
  copy: readonly string[];
  /** The names of trunk's tip, of which the first that exists counts. */
  trunk: readonly string[];
};

/** These are secrets because the settings say so, whatever they look like. */
function declared({ env, storedKeys, settings, setupSecrets }: Sources): Secret[] {
  const { channels = [], forges = [], telegram, executor } = settings ?? {};
  const variables = [
    ...channels.map(({ keyEnv }) => keyEnv),
    ...forges.map(({ tokenEnv }) => tokenEnv),
    telegram?.tokenEnv,
    executor?.apiKeyEnv,
  ];
  const keyFile = executor?.tls?.key;
  const secrets = [
    ...variables.flatMap((name) => (name ? { source: name, value: env[name]?.trim() ?? "" } : [])),
    // One may be a registry's address, of which the password alone is as secret as the whole.
    ...Object.entries(setupSecrets)
      .filter(([name]) => !isUserName(name))
      .flatMap(([source, whole]) =>
        [whole, ...secretsOfSetting(source, whole)].map((value) => ({ source, value })),
      ),
    ...[...storedKeys].map(([name, value]) => ({ source: `the editor's key "${name}"`, value })),
    ...(keyFile ? secretsAt(keyFile, "executor.tls.key") : []),
  ];
  return secrets.filter(({ value }) => canBeSecret(value));
}

/** A channel is passed regions and profiles as well as keys, and a copied file holds ports too. */
function amongSettings({ env, settings, repository, copy }: Sources): Secret[] {
  const ofChannels = (settings?.channels ?? []).flatMap((channel) => [
    ...channel.passEnv.map((name) => ({ name, value: env[name] ?? "", onlyIfNamed: false })),
    ...Object.entries(channel.env).map(([name, value]) => ({ name, value, onlyIfNamed: true })),
  ]);
  const passed = ofChannels.flatMap(({ name, value, onlyIfNamed }) =>
    secretsOfSetting(name, value, onlyIfNamed).map((part) => ({ source: name, value: part })),
  );
  return [...passed, ...secretsInCopies(repository.root, copy)];
}

/** With `text`, only those that it holds, which spares the search of trunk for the others. */
export function secretsFrom(sources: Sources, text?: string): Secret[] {
  const isWanted = (secret: Secret): boolean => text === undefined || holds(text, secret);
  const likely = amongSettings(sources).filter(isWanted);
  const values = likely.map(({ value }) => value);
  const onTrunk = heldByTrunk(sources.repository, sources.trunk, values);
  const secrets = [
    ...declared(sources).filter(isWanted),
    ...likely.filter(({ value }) => !onTrunk.has(value)),
  ];
  // A value that is found twice keeps its first source.
  return [...new Map(secrets.toReversed().map((one) => [one.value, one])).values()].reverse();
}
