import { createStore } from "../api/store";
import type { Subject } from "../sidebar/actions";

type Overlay = { dialog: "palette" | "shortcuts" } | { dialog: "rename" | "delete"; session: Subject };

/** The dialog that belongs to no one screen. It outlives the row or menu that opened it. */
export const overlay = createStore<Overlay | null>(null);

export const closeOverlay = () => overlay.set(null);
