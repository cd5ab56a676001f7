import { useEffect, useLayoutEffect, useRef, useState } from "react";

const slack = 8;

const fromEnd = (element: HTMLElement) => element.scrollHeight - element.scrollTop - element.clientHeight;

/**
 * Keeps a scroller at its end until the user scrolls up or opens something, and keeps the user's place when the
 * first position moves back because earlier content was put above.
 */
export function useFollow(first: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  // Read by observers, which cannot wait for the next render.
  const live = useRef({ following: true, first, height: 0, top: 0 });

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const now = live.current;
    const follow = (on: boolean) => {
      now.following = on;
      setFollowing(on);
    };
    const onScroll = () => {
      if (fromEnd(element) <= slack) follow(true);
      else if (element.scrollTop < now.top) follow(false);
      now.top = element.scrollTop;
    };
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest("summary, [data-earlier]")) follow(false);
    };
    const observer = new ResizeObserver(() => {
      if (now.following) element.scrollTop = element.scrollHeight;
      now.height = element.scrollHeight;
      onScroll();
    });
    const listening = new AbortController();
    element.addEventListener("scroll", onScroll, { signal: listening.signal });
    element.addEventListener("click", onClick, { signal: listening.signal });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => {
      listening.abort();
      observer.disconnect();
    };
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && first < live.current.first) element.scrollTop += element.scrollHeight - live.current.height;
    live.current.first = first;
  }, [first]);

  const jumpToEnd = () => scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  return { scroller, following, jumpToEnd };
}
