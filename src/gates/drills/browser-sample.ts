// A small shop for the browser's drills, with a place for each planted fault.
import type { BrowserRules, Flow } from "../../core/browser/plan";

const SERVER = `const { existsSync, readFileSync } = require("fs");
const types = { html: "text/html; charset=utf-8", svg: "image/svg+xml", png: "image/png" };
require("http").createServer((request, response) => {
  const { pathname } = new URL(request.url, "http://shop");
  const file = "site" + (pathname === "/" ? "/index" : pathname) + (pathname.includes(".") ? "" : ".html");
  if (!existsSync(file)) return response.writeHead(404).end("Not found");
  response.writeHead(200, { "content-type": types[file.split(".").pop()] }).end(readFileSync(file));
}).listen(process.env.PORT, "127.0.0.1");
`;

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" width="48" height="48"><circle cx="24" cy="24" r="22" fill="#2a7f62"/></svg>`;

function page(title: string, main: string): string {
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>
  :root { color-scheme: light dark; font: 18px/1.5 sans-serif; color: #1b1b1b; background: #fff }
  @media (prefers-color-scheme: dark) { :root { color: #eee; background: #161616 } }
  main { max-width: 40rem; margin: auto; padding: 1rem }
  button, input { font: inherit; padding: 0.5rem 1rem }
</style>
<main>
<img src="/logo.svg" alt="Tea shop">
<h1>${title}</h1>
${main}
</main>
</html>
`;
}

const ADDS_ONE = "count.textContent = ++count.value + ' in the basket'";

export function shopPage(more = "", onAdd = ADDS_ONE): string {
  return page(
    "Loose leaf tea",
    `<p id="intro">Picked in spring, and posted on the day that you order it.</p>
<button onclick="${onAdd}">Add to basket</button>
<data id="count" value="0">Your basket is empty</data>
${more}`,
  );
}

export function accountPage(password = "oolong"): string {
  return page(
    "Account",
    `<form onsubmit="if (secret.value === '${password}') document.cookie = 'user=' + who.value">
<label>Name <input id="who"></label> <label>Password <input id="secret" type="password"></label>
<button>Sign in</button>
</form>
<p id="greeting"></p>
<script>if (document.cookie) greeting.textContent = "Welcome, " + document.cookie.slice(5)</script>`,
  );
}

/** For a moment in mid-animation, it covers the page in magenta. At rest nothing is wrong. */
export const FLASH = `<style>
  @keyframes arrive { 0%, 39%, 61%, 100% { opacity: 0 } 40%, 60% { opacity: 1 } }
  #veil { position: fixed; inset: 0; background: #f0f; opacity: 0; pointer-events: none }
  @media (prefers-reduced-motion: no-preference) { #veil { animation: arrive 1.5s } }
</style>
<div id="veil"></div>`;

export const SHOP = {
  "server.cjs": SERVER,
  "site/logo.svg": LOGO,
  "site/index.html": shopPage(),
  "site/account.html": accountPage(),
};

export const BASKET_FLOW: Flow = {
  name: "basket",
  width: "desktop",
  ignore: [],
  steps: [
    { do: "goto", target: "/" },
    { do: "click", target: "Add to basket" },
    { do: "see", target: "1 in the basket" },
  ],
};

export const GREETING_FLOW: Flow = {
  ...BASKET_FLOW,
  name: "greeting",
  as: "member",
  steps: [
    { do: "goto", target: "/account" },
    { do: "see", target: "Welcome, Ada" },
  ],
};

export const SHOP_RULES: BrowserRules = {
  start: "$NODE server.cjs",
  startTimeout: 120_000,
  stepTimeout: 10_000,
  paths: ["site", "server.cjs"],
  pages: [{ path: "/" }],
  flows: [],
  users: {
    member: [
      { do: "goto", target: "/account" },
      { do: "fill", target: "Name", value: "Ada" },
      { do: "fill", target: "Password", value: "oolong" },
      { do: "click", target: "Sign in" },
    ],
  },
  hosts: [],
  ignore: [],
  withoutJavaScript: true,
  lenses: true,
  qa: true,
};
