// Scans a builder's edits for the worker's own secrets, which the engine's gate does not know.
import { secretsAdded, matchWords } from "../core/secrets/in-change";
import { redactorOf, type Secret } from "../core/secrets/secret";
import { listed } from "../core/text";
import type { Outcome } from "../core/workflows/session";
import { fileDiffs } from "../git/diffs";
import { mixedTree, treeAt } from "../git/trees";
import { setupSecretsOf } from "../sessions/access/setup-secrets";
import { secretsFrom } from "../sessions/secrets/known";
import type { Assignment } from "./workplace";

export function secretsOnWorker({ worker, settings, repository, order }: Assignment): Secret[] {
  const keyring = { env: worker.env, storedKeys: new Map() };
  const { copy, parcel } = order;
  const setupSecrets = setupSecretsOf({ ...keyring, settings, project: repository });
  return secretsFrom({
    ...keyring,
    settings,
    repository,
    copy,
    setupSecrets,
    trunk: [parcel.trunk],
  });
}

/** The builder's tree, with each file that gained a secret reverted. `failure` names those files. */
export async function withoutAddedSecrets(
  { repository, order }: Assignment,
  known: Secret[],
  tree: string,
): Promise<{ tree: string; failure?: Outcome }> {
  if (known.length === 0) return { tree };
  const { commit } = order.parcel;
  const matches = await secretsAdded(known, {
    files: await fileDiffs(repository, { base: { commit }, commit: tree }),
    before: treeAt(repository.git, { tree: commit }),
    after: treeAt(repository.git, { tree }),
  });
  if (matches.length === 0) return { tree };

  const paths = [...new Set(matches.map(({ path }) => path))];
  const places = listed(matchWords(matches).map(redactorOf(known)), 20);
  const because = `It wrote ${places}. Its edits to those files did not leave the worker.`;
  return {
    tree: await mixedTree(repository, { base: tree, other: commit, paths }),
    failure: { kind: "failed", because, tail: "" },
  };
}
