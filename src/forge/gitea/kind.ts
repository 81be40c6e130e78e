import type { ForgeKind } from "../forge";
import { Gitea } from "./gitea";

export const gitea: ForgeKind = {
  selfHostedName: "Gitea",
  apiUrl: (url) => `${url}/api/v1`,
  headers: {},
  writeGapMs: 0,
  open: (api, repository, fork) => new Gitea(api, repository, fork),
};
