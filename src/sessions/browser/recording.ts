// Records a tab through the browser's own screencast, which sends a frame whenever it paints.
import { setTimeout as delay } from "node:timers/promises";
import type { CDPSession } from "playwright-core";
import * as z from "zod";
import { evenlySpaced, keyFrames } from "../../core/browser/gallery";
import { Tab } from "./tab";

const KEY_FRAMES = 8;
const STRIP_FRAMES = 24;
const MAX_HELD_FRAMES = 600;
const STILL_MS = 250;
/** A limit, because a spinner never stops. */
const MAX_MOTION_MS = 3000;

export type Frame = { base64: string; atMs: number; doing: string; isKey: boolean };

export class Recording {
  /** The caption for the next frames. */
  doing = "";
  #frames: Omit<Frame, "isKey">[] = [];
  #paintedAtMs = Date.now();

  private constructor(
    private readonly tab: Tab,
    private readonly cdp: CDPSession,
  ) {
    cdp.on("Page.screencastFrame", ({ data, metadata, sessionId }) => {
      void cdp.send("Page.screencastFrameAck", { sessionId }).catch(() => {});
      if (tab.page.url() === "about:blank" || data === this.#frames.at(-1)?.base64) return;
      this.#paintedAtMs = Date.now();
      const atMs = metadata.timestamp ? metadata.timestamp * 1000 : Date.now();
      this.#frames.push({ base64: data, atMs, doing: this.doing });
      if (this.#frames.length > MAX_HELD_FRAMES)
        this.#frames = this.#frames.filter((_, at) => at % 2 === 0);
    });
  }

  static async start(tab: Tab): Promise<Recording> {
    const cdp = await tab.page.context().newCDPSession(tab.page);
    const recording = new Recording(tab, cdp);
    const size = { maxWidth: 960, maxHeight: 844 };
    await cdp.send("Page.startScreencast", { format: "jpeg", quality: 60, ...size });
    return recording;
  }

  /** Waits for animations to finish. */
  async playOut(): Promise<void> {
    const untilMs = Date.now() + MAX_MOTION_MS;
    while (Date.now() < untilMs) {
      const isStill = this.#frames.length > 0 && Date.now() - this.#paintedAtMs > STILL_MS;
      // The probe fails while the page is navigating.
      const isAnimating = await this.tab.probe(z.boolean(), "isAnimating").catch(() => true);
      if (isStill && !isAnimating) return;
      await delay(STILL_MS / 4);
    }
  }

  /** Returns the key frames, and enough frames between them for playback. */
  async stop(): Promise<Frame[]> {
    await this.cdp.detach().catch(() => {});
    const frames = this.#frames.toSorted((a, b) => a.atMs - b.atMs);
    const keys = keyFrames(
      frames.length > 2 ? await this.#thumbnails(frames) : frames.map(() => []),
      KEY_FRAMES,
    );
    const kept = new Set([...keys, ...evenlySpaced(frames.length, STRIP_FRAMES)]);
    const startMs = frames[0]?.atMs ?? 0;
    return frames.flatMap((frame, at) =>
      kept.has(at)
        ? { ...frame, atMs: Math.round(frame.atMs - startMs), isKey: keys.includes(at) }
        : [],
    );
  }

  /** The browser decodes them, in a tab apart from the application. */
  async #thumbnails(frames: { base64: string }[]): Promise<number[][]> {
    const blank = await Tab.open(this.tab.run, "desktop", {});
    const all = frames.map(({ base64 }) => base64);
    const text = await blank.probe(z.string(), "thumbnails", all).finally(() => blank.close());
    return JSON.parse(text);
  }
}
