/** Makes a function act at once, and then at most once in each interval. No call is left without an act after it. */
export function throttle(act: () => void, millis: number): () => void {
  let resting = false;
  let wanted = false;
  const call = () => {
    wanted = resting;
    if (resting) return;
    resting = true;
    act();
    setTimeout(() => {
      resting = false;
      if (wanted) call();
    }, millis);
  };
  return call;
}
