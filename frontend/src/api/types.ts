import type { Budget, operations, Provider, RuleChange, Session } from "./schema";

export type * from "./schema";
export type Mode = Session["permissions"];
export type Status = Session["status"];
export type Control = Session["controls"][number];
export type GoalClass = Budget["class"];
export type Wire = Provider["wire"];
export type RuleList = NonNullable<RuleChange["list"]>;
export type Span = NonNullable<operations["getChanges"]["parameters"]["query"]>;
export type FileSpan = operations["getFileDiff"]["parameters"]["query"];
