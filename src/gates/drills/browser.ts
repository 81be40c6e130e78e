// The browser and the application are real. They run the sample shop, never the project's own.
import type { BrowserRules, Flow } from "../../core/browser/plan";
import type { Outcome } from "../../core/workflows/session";
import type { AgentsRequest } from "../gate";
import { accountPage, BASKET_FLOW, FLASH, GREETING_FLOW } from "./browser-sample";
import { SHOP, SHOP_RULES, shopPage } from "./browser-sample";
import type { Drill } from "./drill";

const REWORDED = "<p>Free postage on three tins.</p>";
const FAINT = '<p style="color: #777; background: #888">Small print</p>';
const DEAD_BUTTON = shopPage("", "void 0");

function drill(
  name: string,
  caughtAs: RegExp | null,
  change: Drill["change"],
  rules: Partial<BrowserRules> = {},
): Drill {
  return { name, caughtAs, trunk: SHOP, change, rules: { browser: { ...SHOP_RULES, ...rules } } };
}

function added(name: string, caughtAs: RegExp | null, html: string): Drill {
  return drill(name, caughtAs, { "site/index.html": shopPage(html) });
}

const only = (flow: Flow): Partial<BrowserRules> => ({ pages: [], flows: [flow] });

export const browserDrills = (): Drill[] => [
  added("a console error", /Console error: No stock/, '<script>console.error("No stock")</script>'),
  added("a failed request", /GET \/stock answered 404/, '<script>fetch("/stock")</script>'),
  added("overflow on a phone", /wider than a phone's/, '<p style="width: 600px">Blends</p>'),
  added(
    "overflow on a desktop",
    /wider than a desktop's/,
    "<style>@media (min-width: 900px) { #intro { width: 1400px } }</style>",
  ),
  drill("a lazy image, out of sight, that is no image", /Broken image: \/tin.png/, {
    "site/index.html": shopPage('<img hidden loading="lazy" src="/tin.png" alt="A tin">'),
    "site/tin.png": "not a picture",
  }),
  added(
    "low contrast in the dark alone",
    /\(desktop, dark; phone, dark\): Accessibility \(color-contrast\)/,
    '<p style="color: #333">Small print</p>',
  ),
  added("a button with no name", /button-name/, "<button></button>"),
  added(
    "content that needs JavaScript",
    /vanishes without JavaScript: "Picked in spring/,
    "<style>#intro { opacity: 0 }</style><script>intro.style.opacity = 1</script>",
  ),
  drill(
    "a button that does nothing",
    /Step 3 of the flow, see "1 in the basket"/,
    { "site/index.html": DEAD_BUTTON },
    only(BASKET_FLOW),
  ),
  drill(
    "a member who cannot sign in",
    /see "Welcome, Ada"/,
    { "site/account.html": accountPage("other") },
    only(GREETING_FLOW),
  ),
  drill("a server that crashes", /did not run/, { "server.cjs": 'throw new Error("No port");\n' }),
  {
    ...added(
      "a fault that trunk has too is only a debt",
      /^Debt: .*color-contrast/,
      REWORDED + FAINT,
    ),
    trunk: { ...SHOP, "site/index.html": shopPage(FAINT) },
  },
  added("new words", null, REWORDED),
  drill(
    "new words, for a member",
    null,
    { "site/index.html": shopPage(REWORDED) },
    only(GREETING_FLOW),
  ),
  drill("a change that is not visual", null, { "NOTES.md": "Order more tins.\n" }),
];

const gives = (output: object): Outcome => ({ kind: "finished", output });
const approves = gives({ verdict: "APPROVED", findings: [] });
const objects = (path: string): Outcome =>
  gives({ verdict: "REVISE", findings: [{ path, line: 0, problem: "The page flashes." }] });

/** It can object only if it is shown a frame between the recording's first and last. */
function objectsToMidFrame({ images = [] }: AgentsRequest): Outcome {
  const [middle] = images.filter(({ name }) => name.includes("-frame-")).slice(1, -1);
  return middle ? objects(middle.name) : approves;
}

export const lensesDrills = (): Drill[] => [
  {
    ...added("a flash in mid-animation", /animation-lens, on the page \/, \d+ ms into/, FLASH),
    sessions: [approves, objectsToMidFrame, approves],
  },
  {
    ...added("a fault that three approvals cannot excuse", /button-name/, "<button></button>"),
    sessions: [approves, approves, approves],
  },
  { ...added("three approvals", null, REWORDED), sessions: [approves, approves, approves] },
  {
    ...added("a finding that cites no picture", null, REWORDED),
    sessions: [objects("site/index.html"), objects("nothing.jpg"), approves, approves],
  },
];

const proposes = (flow: Flow): Outcome => gives({ summary: "It tries the basket.", flows: [flow] });
const task = { criteria: ["The basket counts what is added"] };

export const qaFlowsDrills = (): Drill[] => [
  {
    ...drill("a criterion that the page does not meet", /QA flow "basket" failed/, {
      "site/index.html": DEAD_BUTTON,
    }),
    task,
    sessions: [proposes(BASKET_FLOW), proposes(BASKET_FLOW)],
  },
  {
    ...added("a flow with no expectation, and then a sound one", null, REWORDED),
    task,
    sessions: [
      proposes({ ...BASKET_FLOW, steps: BASKET_FLOW.steps.slice(0, 2) }),
      proposes(BASKET_FLOW),
    ],
  },
];
