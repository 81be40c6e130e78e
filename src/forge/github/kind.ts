import type { ForgeKind } from "../forge";
import { GitHub } from "./github";

const PUBLIC_URL = "https://github.com";
const HOSTED_URL = /^https:\/\/(github\.com|[^/]+\.ghe\.com)$/i;

/** `workflow` is needed to push a change to a workflow file, or a trunk that has one. */
const SCOPES = ["repo", "workflow"];

export const github: ForgeKind = {
  selfHostedName: "GitHub Enterprise",
  publicUrl: PUBLIC_URL,
  apiUrl: (url) => (HOSTED_URL.test(url) ? url.replace("//", "//api.") : `${url}/api/v3`),
  // A later version drops `merge_commit_sha`.
  headers: { "x-github-api-version": "2022-11-28" },
  writeGapMs: 1000,
  open: (api, repository, fork) => new GitHub(api, repository, fork),

  editorSignIn(url, editorSetting) {
    const signIn = { name: "GitHub", scopes: SCOPES };
    if (url === PUBLIC_URL) return { ...signIn, provider: "github" };
    const enterprise = editorSetting("github-enterprise.uri")?.replace(/\/+$/, "");
    const isSame = enterprise?.toLowerCase() === url.toLowerCase();
    return isSame ? { ...signIn, provider: "github-enterprise" } : undefined;
  },
};
