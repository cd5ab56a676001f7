import type { Mode, Setup } from "../api/types";
import { Choices } from "../ui/Choices";
import { Notice } from "../ui/Notice";
import { modeOptions } from "./modes";

interface Props {
  label: string;
  setup: Setup;
  value: Mode;
  onChange: (mode: Mode) => void;
}

export function ModeChoices({ setup, ...choices }: Props) {
  const options = modeOptions.map((option) =>
    option.value === "auto" && setup.no_sandbox
      ? { ...option, hint: "Never asks. No sandbox on this system." }
      : option,
  );
  return (
    <>
      <Choices {...choices} options={options} />
      <NoSandbox setup={setup} mode={choices.value} />
    </>
  );
}

/** Warns that Auto is not what it promises on this system. */
export function NoSandbox({ setup, mode }: { setup?: Setup; mode: Mode }) {
  if (mode !== "auto" || !setup?.no_sandbox) return null;
  return (
    <Notice tone="need" title="Commands will run without a sandbox.">
      {setup.no_sandbox}
    </Notice>
  );
}
