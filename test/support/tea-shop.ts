// The drills' sample application, as a project of a real engine.
import { SHOP } from "../../src/gates/drills/browser-sample";
import { needs } from "./needs";
import { gives, writes } from "./scripted-agents";
import { type Shop, shops } from "./shop";

export const TEA_BROWSER = { start: "node server.cjs", paths: ["site", "server.cjs"] };

/** The quickest run: one tab, where a page takes five. */
export const ONE_LOOK = {
  lenses: false,
  pages: [],
  flows: { front: [{ goto: "/" }, { see: "tea" }] },
};

export const frontPage = (html: string, reply?) => writes({ "site/index.html": html }, reply);

export const objectsTo = (path: string, problem: string, severity?: string) =>
  gives({ verdict: "REVISE", findings: [{ path, line: 0, problem, severity }] });

/** Gives the functions that open one, and that write its settings with the sandbox on or off. */
export function teaShops() {
  const open = shops();
  let browserPath: string;
  before(function () {
    browserPath = needs(this, "chromium");
  });
  const settings = (shop: Shop, mode: "required" | "off", more: object = {}) => {
    const grants = { [shop.repo.path]: { ports: [shop.agents.port] } };
    shop.settings({ browserPath, sandbox: { mode, grants }, ...more });
  };
  const configure = (shop: Shop, browser: object, more: object = {}) =>
    shop.configure({ checks: { test: "true" }, browser: { ...TEA_BROWSER, ...browser }, ...more });
  return {
    settings,
    configure,
    async open(browser: object = {}, files: object = {}) {
      const shop = await open({ files: { ...SHOP, ...files } });
      configure(shop, browser);
      settings(shop, "off");
      return shop;
    },
  };
}
