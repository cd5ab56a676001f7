import type { Mode } from "../api/types";

export const modes: Record<Mode, { label: string; hint: string }> = {
  "read-only": { label: "Read-only", hint: "Reads and searches, and changes nothing." },
  ask: { label: "Ask", hint: "Asks you before each edit and command." },
  auto: { label: "Auto", hint: "Never asks. Commands run in a sandbox." },
  full: { label: "Full", hint: "Never asks. Commands can do all that you can." },
};

export const modeOptions = (Object.keys(modes) as Mode[]).map((value) => ({ value, ...modes[value] }));
