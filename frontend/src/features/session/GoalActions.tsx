import { Menu } from "@base-ui/react/menu";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client";
import type { Goal, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { acceptGoal } from "../goal/controls";
import { EditGoalDialog, SetGoalDialog } from "../goal/GoalDialogs";
import { ReceiptsDialog } from "../overview/ReceiptsDialog";
import { ReportDialog } from "../overview/ReportDialog";
import { ShipDialog } from "../shipping/ShipDialog";
import { useIsShipping } from "../shipping/useShip";
import { SessionMenu } from "../sidebar/SessionMenu";

type Plain = "set" | "ship" | "report" | "receipts" | "accept" | "clear";
type Open = { dialog: Plain } | { dialog: "edit"; goal: Goal };

/** The actions that open a dialog, around the buttons that act at once. */
export function GoalActions({ session, work, children }: { session: Session; work: Work; children: ReactNode }) {
  const { session_id: id, goal } = session;
  const [open, setOpen] = useState<Open>();
  const canWork = !session.worktree?.removed;
  const close = () => setOpen(undefined);
  const item = (dialog: Plain, label: string) => (
    <Menu.Item className="popup-item" onClick={() => setOpen({ dialog })}>
      {label}
    </Menu.Item>
  );
  const shipping = useIsShipping(id);
  const ships = shipping || session.controls.includes("ship");
  const finished = goal?.phase === "complete";
  const { shipment } = session;
  const isShipped = shipment && !shipment.outdated && !shipment.provisional;
  return (
    <>
      {goal && canWork && <Button onClick={() => setOpen({ dialog: "edit", goal })}>Edit</Button>}
      {canWork && (!goal || goal.phase === "complete") && (
        <Button onClick={() => setOpen({ dialog: "set" })}>Set a goal</Button>
      )}
      {children}
      {ships && finished && (
        <Button variant={isShipped ? "plain" : "main"} onClick={() => setOpen({ dialog: "ship" })}>
          {shipping ? "Shipping…" : "Ship"}
        </Button>
      )}
      <SessionMenu label="More actions" session={{ ...session, id }}>
        {ships && !finished && item("ship", "Ship to a branch")}
        {goal && item("report", "Report")}
        {item("receipts", "Receipts")}
        {session.controls.includes("accept") &&
          !session.proof.disputed &&
          goal?.phase !== "complete" &&
          item("accept", "Accept as done")}
        {goal && item("clear", "Clear goal")}
      </SessionMenu>

      {open?.dialog === "set" && <SetGoalDialog session={session} work={work} onClose={close} />}
      {open?.dialog === "edit" && <EditGoalDialog session={session} goal={open.goal} onClose={close} />}
      {open?.dialog === "ship" && <ShipDialog session={session} permissions={work.permissions} onClose={close} />}
      {open?.dialog === "report" && <ReportDialog id={id} onClose={close} />}
      {open?.dialog === "receipts" && <ReceiptsDialog id={id} onClose={close} />}
      {open?.dialog === "accept" && (
        <Confirm title="Accept the work as done?" action="Accept" run={() => acceptGoal(session)} onClose={close}>
          The goal becomes complete on your word, and is marked as unproven.
        </Confirm>
      )}
      {open?.dialog === "clear" && (
        <Confirm
          title="Clear the goal?"
          action="Clear goal"
          run={() => api.clearGoal(id, { revision: goal?.revision })}
          onClose={close}
        >
          Work stops, and the objective and its checks are removed. The conversation and your files stay as they are.
        </Confirm>
      )}
    </>
  );
}
