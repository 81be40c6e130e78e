import assert from "node:assert/strict";
import { tooLarge, unseen } from "../../src/gates/review/prompt";

describe("a diff that is too large to review", () => {
  const huge = (path: string) => [
    { path, status: "added" as const, patch: "+x\n".repeat(200_000) },
  ];

  it("is refused, unless the bulk is a lock file or Yarn itself, which are named as not read", () => {
    assert.equal(tooLarge(huge("src/releases/a.cjs")).kind, "failed");
    for (const path of ["yarn.lock", ".yarn/releases/yarn-4.4.1.cjs", ".pnp.cjs"]) {
      assert.equal(tooLarge(huge(path)), undefined);
      assert.ok(unseen(huge(path))[0].includes(path));
    }
  });
});
