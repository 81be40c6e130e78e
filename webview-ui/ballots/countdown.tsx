import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

const HOUR_SECONDS = 3600;

/** Rounds down, so that it never overstates the time left. */
function leftText(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / HOUR_SECONDS), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${minutes}m` : `${minutes}m ${seconds % 60}s`;
}

/** `endsAtMs` is by this page's clock. */
export function Countdown({ endsAtMs }: { endsAtMs: number }): VNode {
  const [nowMs, setNowMs] = useState(() => Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((endsAtMs - nowMs) / 1000));
  return (
    <span role="timer" title={`It becomes final on ${new Date(endsAtMs).toLocaleString()}`}>
      <strong>{leftText(seconds)}</strong> left to veto
    </span>
  );
}
