// One client for each forge, so that all projects on it take turns and share what is remembered.
import { Api, type Endpoint } from "./api";
import type { Forge, RepositoryName } from "./forge";
import { Gitea } from "./gitea";
import { GitHub, GITHUB_HEADERS } from "./github";

const kinds = {
  github: { Kind: GitHub, headers: GITHUB_HEADERS, writeGapMs: 1000 },
  gitea: { Kind: Gitea, headers: {}, writeGapMs: 0 },
};

const clients = new Map<string, { token: string; api: Api }>();

export function forgeAt(
  account: Pick<Endpoint, "host" | "apiUrl" | "token"> & { kind: keyof typeof kinds },
  repository: RepositoryName,
): Forge {
  const { host, apiUrl, token } = account;
  const { Kind, ...manners } = kinds[account.kind];
  const known = clients.get(apiUrl);
  const api = known?.token === token ? known.api : new Api({ host, apiUrl, token, ...manners });
  clients.set(apiUrl, { token, api });
  return new Kind(api, repository);
}
