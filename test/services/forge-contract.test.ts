// One contract for both forges: a real Gitea, and a stand-in held to GitHub's OpenAPI description.
import { startGitea } from "../support/forges/gitea";
import { startGitHub } from "../support/forges/github";
import { teams } from "../support/forges/team";
import { needs } from "../support/needs";
import { issueStories } from "./forge/issues";
import { landingStories } from "./forge/landing";
import { mishapStories } from "./forge/mishaps";
import { peopleStories } from "./forge/people";
import { teamStories } from "./forge/team-rules";

const forges = {
  Gitea: (test: Mocha.Context) => startGitea(needs(test, "gitea")),
  "the GitHub stand-in": (test: Mocha.Context) => startGitHub(needs(test, "github-openapi")),
};

for (const [name, start] of Object.entries(forges)) {
  describe(`pull requests and issues on ${name}`, function () {
    this.timeout(240_000);
    const open = teams(start);
    for (const stories of [landingStories, peopleStories, mishapStories, issueStories, teamStories])
      stories(open);
  });
}
