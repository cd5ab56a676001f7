import type { Round } from "../api/types";

export interface Bar {
  number: number;
  kind: Round["outcome"] | "now" | "unused";
  steps: number;
  /** From 0 to 1. */
  height: number;
  label?: string;
}

const narrowest = 6;
const widest = 64;
const labelWidth = 48;
/** A bar is never at full height with fewer steps, so that a small round looks small. */
const fullHeightSteps = 4;

/** Lays out a goal's rounds in a width. Where not all fit, the latest do. */
export function layOut(rounds: Round[], limit: number, working: boolean, width: number) {
  const room = Math.max(1, Math.floor(width / narrowest));
  const shown = rounds.slice(-room);
  const used = shown.at(-1)?.number ?? 0;
  const tallest = Math.max(fullHeightSteps, ...shown.map(({ steps }) => steps));
  const bars = shown.map(({ number, steps, outcome }): Bar => {
    const kind = working && number === used && outcome === "worked" ? "now" : outcome;
    return { number, steps, kind, height: steps / tallest };
  });
  for (let number = used + 1; number <= limit && bars.length < room; number++) {
    bars.push({ number, steps: 0, kind: "unused", height: 0 });
  }
  const pitch = Math.min(widest, width / Math.max(1, bars.length));
  label(bars, labelWidth / pitch);
  return { bars, pitch };
}

/** The later label wins where two would overlap. */
function label(bars: Bar[], span: number) {
  let next = Number.POSITIVE_INFINITY;
  for (const bar of bars.toReversed()) {
    const telling = bar.kind !== "worked" && bar.kind !== "unused";
    if ((telling || bar.number === 1) && next - bar.number >= span) {
      bar.label = telling ? bar.kind : "start";
      next = bar.number;
    }
  }
}
