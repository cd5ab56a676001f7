const graceMillis = 50;

/**
 * Hides from the whole page an Enter or Escape that belongs to an input method, so that choosing a candidate
 * neither sends a message nor closes a dialog. WebKit delivers that key just after the composition has ended, and
 * key code 229 cannot tell it from a later, real one.
 */
export function guardInputMethod(page: EventTarget) {
  let endedAt = Number.NEGATIVE_INFINITY;
  const onEnd = (event: Event) => {
    endedAt = event.timeStamp;
  };
  const onKey = (event: Event) => {
    const { key, isComposing } = event as KeyboardEvent;
    const justEnded = Math.abs(event.timeStamp - endedAt) < graceMillis;
    endedAt = Number.NEGATIVE_INFINITY;
    if ((key !== "Enter" && key !== "Escape") || !(isComposing || justEnded)) return;
    event.stopImmediatePropagation();
    if (!isComposing) event.preventDefault();
  };
  page.addEventListener("compositionend", onEnd, { capture: true });
  page.addEventListener("keydown", onKey, { capture: true });
}
