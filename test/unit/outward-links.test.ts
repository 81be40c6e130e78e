import assert from "node:assert/strict";
import { outwardLinkFacts } from "../../src/gates/auto-run/links";

type Links = Record<string, string>;

function askedAbout(added: Links, onTrunk: Links = {}, deleted: string[] = []) {
  const diff = [
    ...Object.keys(added).map((path) => ({ path, status: "added" as const, patch: "" })),
    ...deleted.map((path) => ({ path, status: "deleted" as const, patch: "" })),
  ];
  const links = new Map(Object.entries({ ...onTrunk, ...added }));
  return outwardLinkFacts(diff, links).map(({ name }) => name);
}

describe("links that lead out of the repository", () => {
  for (const target of [
    "/etc",
    "../../x",
    "../../shop/a",
    "b/../../..",
    "../.git/hooks",
    "x/.GIT",
    "C:\\x",
    "..\\..\\x",
  ])
    it(`asks about src/a -> ${target}`, () => {
      assert.deepEqual(askedAbout({ "src/a": target }), ["src/a"]);
    });

  it("lets those be that stay inside, dangle or go round", () => {
    const links = {
      "src/a": "../b",
      "src/top": "..",
      c: "nothing",
      d: "e",
      e: "d",
      f: "..x/.github",
    };
    assert.deepEqual(askedAbout(links), []);
  });

  it("follows other links, in any letter case", () => {
    assert.deepEqual(askedAbout({ a: "x/top/..", b: "X/TOP/.." }, { "x/top": ".." }), ["a", "b"]);
    assert.deepEqual(askedAbout({ a: "etc/passwd" }, { etc: "/etc" }), ["a"]);
    assert.deepEqual(askedAbout({ a: "deep/../../b" }, { deep: "x/y" }), []);
  });

  it("asks about trunk's own only once the change makes them lead out", () => {
    assert.deepEqual(askedAbout({ a: "b" }, { etc: "/etc" }), []);
    assert.deepEqual(askedAbout({ moved: "../b" }, {}, ["src/moved"]), ["moved"]);
    assert.deepEqual(askedAbout({ src: "." }, { a: "src/../b" }), ["a"]);
    assert.deepEqual(askedAbout({}, { a: "deep/../../b" }, ["deep"]), ["a"]);
    assert.deepEqual(askedAbout({ src: "/etc" }, { a: "src/b" }), ["src"]);
  });
});
