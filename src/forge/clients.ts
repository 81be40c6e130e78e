// One client for each forge, so that all projects on it share its request queue and cache.
import { Api } from "./api";
import type { Forge, RepositoryName } from "./forge";
import { forgeKinds } from "./kinds";

type Account = { kind: keyof typeof forgeKinds; host: string; url: string; token: string };

const clients = new Map<string, { token: string; api: Api }>();

export function forgeAt(
  { host, url, token, ...account }: Account,
  repository: RepositoryName,
  fork?: RepositoryName,
): Forge {
  const kind = forgeKinds[account.kind];
  const apiUrl = kind.apiUrl(url);
  const known = clients.get(apiUrl);
  const api = known?.token === token ? known.api : new Api({ ...kind, host, apiUrl, token });
  clients.set(apiUrl, { token, api });
  return kind.open(api, repository, fork);
}
