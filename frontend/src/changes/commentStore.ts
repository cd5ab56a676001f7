import { useSyncExternalStore } from "react";
import { createStore } from "../api/store";
import type { Comment } from "./comments";
import type { Row } from "./rows";

// Comments that have yet to be sent outlive their tab and a reload, like all typed text.
const key = "comments";
const store = createStore<Comment[]>(JSON.parse(sessionStorage.getItem(key) ?? "[]"));
store.subscribe(() => sessionStorage.setItem(key, JSON.stringify(store.get())));

export function useComments(session?: string): Comment[] {
  return useSyncExternalStore(store.subscribe, store.get).filter((comment) => comment.session === session);
}

/** Begins a comment, and returns its id. */
export function addComment(session: string, path: string, { number, kind, text }: Row): string {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  store.set([...store.get(), { id, session, path, line: number, removed: kind === "removed", quote: text, text: "" }]);
  return id;
}

export function changeComment(id: string, part: Partial<Comment>) {
  store.set(store.get().map((comment) => (comment.id === id ? { ...comment, ...part } : comment)));
}

/** One that has been reworded since it was read stays. */
export function removeComments(gone: Comment[]) {
  store.set(store.get().filter(({ id, text }) => !gone.some((other) => other.id === id && other.text === text)));
}
