import type { Session } from "./schema";

export type * from "./schema";
export type Mode = Session["permissions"];
export type Status = Session["status"];
export type Control = Session["controls"][number];
