import type { ComponentProps } from "react";
import "./Button.css";

interface Props extends ComponentProps<"button"> {
  variant?: "plain" | "main" | "quiet" | "danger";
  /** Ignores presses. Unlike a disabled button, it keeps the keyboard's focus. */
  busy?: boolean;
}

export function Button({ variant = "plain", busy, onClick, ...props }: Props) {
  return (
    <button
      type="button"
      {...props}
      className={`button button-${variant}`}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
    />
  );
}
