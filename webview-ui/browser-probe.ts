// The browser gate's checks. The driver injects this bundle into the application's page.
import type * as Axe from "axe-core";

/** Injected by the driver. */
declare const axe: typeof Axe;

/** Rounding alone can make a page a pixel too wide. */
const SLACK_PX = 1;
const IMAGE_TIMEOUT_MS = 5000;
const CONTENT = "img, svg, canvas, video, iframe, object, embed, input, textarea, select, button";
const THUMBNAIL = { width: 48, height: 30 };

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const hasAnEnd = (animation: Animation): boolean =>
  animation.effect?.getComputedTiming().endTime !== Infinity;
const isShown = (element: Element): boolean =>
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

function nameOf({ localName, id, classList }: Element): string {
  return localName + (id ? `#${id}` : classList[0] ? `.${classList[0]}` : "");
}

function isClipped(element: Element): boolean {
  const parent = element.parentElement;
  if (!parent || parent === document.body) return false;
  return getComputedStyle(parent).overflowX !== "visible" || isClipped(parent);
}

/** Measures against the device's width, since a phone zooms out to fit a wide page. */
function overflow(devicePx: number): { byPx: number; culprit: string } | null {
  const root = document.scrollingElement ?? document.documentElement;
  const byPx = root.scrollWidth - devicePx;
  if (byPx <= SLACK_PX) return null;
  if (root.clientWidth > devicePx + SLACK_PX)
    return { byPx, culprit: 'the lack of <meta name="viewport" content="width=device-width">' };
  const reach = (element: Element): number =>
    element.getBoundingClientRect().left + scrollX + Math.max(element.scrollWidth, 0);
  const wide = [...document.querySelectorAll("body *")].filter(
    (element) => reach(element) > devicePx + SLACK_PX && !isClipped(element),
  );
  const innermost = wide.find((one) => !wide.some((other) => other.parentElement === one));
  return { byPx, culprit: nameOf(innermost ?? document.body) };
}

/** Loads a lazy image in a copy. Changing the original's attributes would break hydration. */
function eagerCopy({
  crossOrigin,
  referrerPolicy,
  sizes,
  srcset,
  src,
}: HTMLImageElement): HTMLImageElement {
  return Object.assign(new Image(), { crossOrigin, referrerPolicy, sizes, srcset }, src && { src });
}

/** Includes lazy images. One that is still loading does not count as broken. */
async function brokenImages(): Promise<string[]> {
  const images = [...document.images].filter((image) => image.getAttribute("src") || image.srcset);
  const found = images.map(async (own) => {
    const image = own.complete ? own : eagerCopy(own);
    await Promise.race([image.decode().catch(() => {}), pause(IMAGE_TIMEOUT_MS)]);
    return image.complete && image.naturalWidth === 0 ? [image.currentSrc || image.src] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Transparent text is hidden on purpose, as in a skeleton or over a canvas. */
function isLostInBackground({ any, element }: Axe.NodeResult): boolean {
  const isEqual = any.some(({ data }) => data?.messageKey === "equalRatio");
  return isEqual && element !== undefined && !/[,/] 0\)$/.test(getComputedStyle(element).color);
}

/** axe-core rates text in its background's colour "incomplete". Here that is a violation. */
async function violations(): Promise<string> {
  const found = await axe.run(document, {
    resultTypes: ["violations", "incomplete"],
    elementRef: true,
    iframes: false,
    preload: false,
  });
  const failureSummary = "Fix this:\nThe text has the colour of its background.";
  const unseen = found.incomplete.map(({ nodes, ...rule }) => ({
    ...rule,
    nodes: nodes.filter(isLostInBackground).map((node) => ({ ...node, failureSummary })),
  }));
  // Leave out elements, to which frameworks may attach cyclic state.
  return JSON.stringify([...found.violations, ...unseen], (key, value: unknown) =>
    key === "element" ? undefined : value,
  );
}

/** Ends all animations, since contrast cannot be measured on half-faded text. */
function finishAnimations(): void {
  for (const animation of document.getAnimations()) {
    if (animation.playbackRate === 0) continue;
    if (hasAnEnd(animation)) animation.finish();
    else animation.cancel();
  }
}

function isAnimating(): boolean {
  return document
    .getAnimations()
    .some(
      (one) => one.playState === "running" && one.timeline === document.timeline && hasAnEnd(one),
    );
}

/** False once the page has no further to go. */
async function scrollOn(share: number): Promise<boolean> {
  const from = scrollY;
  scrollBy({ top: innerHeight * share, behavior: "instant" });
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return scrollY > from;
}

function hasContent(node: Node = document.body): boolean {
  if (node instanceof Text) {
    const range = new Range();
    range.selectNodeContents(node);
    return node.data.trim() !== "" && range.getClientRects().length > 0;
  }
  if (node instanceof Element && node.matches(CONTENT)) return node.getClientRects().length > 0;
  const shadow = node instanceof Element ? node.shadowRoot : null;
  return [...node.childNodes, ...(shadow?.childNodes ?? [])].some((child) => hasContent(child));
}

function visibleTexts(): string[] {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const texts: string[] = [];
  while (walker.nextNode()) {
    const { parentElement, textContent } = walker.currentNode;
    const text = textContent?.replaceAll(/\s+/g, " ").trim();
    if (text && parentElement && isShown(parentElement)) texts.push(text);
  }
  return texts;
}

async function thumbnail(base64: string): Promise<number[]> {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const { width, height } = THUMBNAIL;
  const options = { resizeWidth: width, resizeHeight: height, resizeQuality: "medium" } as const;
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context?.drawImage(await createImageBitmap(new Blob([bytes]), options), 0, 0);
  return [...(context?.getImageData(0, 0, width, height).data ?? [])];
}

Object.assign(globalThis, {
  millwrightProbe: {
    overflow,
    brokenImages,
    violations,
    hasContent,
    finishAnimations,
    isAnimating,
    scrollOn,
    scrollBack: () => scrollTo({ top: 0, behavior: "instant" }),
    visibleTexts,
    // JSON text reaches the driver many times faster than an array does.
    thumbnails: async (all: string[]) => JSON.stringify(await Promise.all(all.map(thumbnail))),
  },
});
