import type { ComponentProps, MouseEvent } from "react";
import "./Button.css";

interface Props extends ComponentProps<"button"> {
  variant?: "plain" | "main" | "quiet" | "danger";
  /** Set on a button that runs an operation. While true it ignores presses, but keeps the keyboard's focus. */
  busy?: boolean;
}

export function Button({ variant = "plain", busy, onClick, ...props }: Props) {
  const press = (event: MouseEvent<HTMLButtonElement>) => {
    // The second half of a double click would land on whatever came next: another approval, or Resume after Pause.
    if (busy || (busy === false && event.detail > 1)) event.preventDefault();
    else onClick?.(event);
  };
  return (
    <button
      type="button"
      {...props}
      className={`button button-${variant}`}
      aria-disabled={busy || undefined}
      onClick={press}
    />
  );
}
