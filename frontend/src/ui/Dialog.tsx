import { Dialog as Base } from "@base-ui/react/dialog";
import type { ReactNode } from "react";
import { Button } from "./Button";
import "./Dialog.css";

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. A stray click outside does not close it, since it may hold typed text. */
export function Dialog({ title, wide, onClose, children }: Props) {
  return (
    <Base.Root open disablePointerDismissal onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="dialog-backdrop" />
        <Base.Popup className="dialog stack" data-wide={wide || undefined}>
          <Base.Title className="dialog-title">{title}</Base.Title>
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

/** The last row of a dialog: the button that closes it, then the given buttons. */
export function DialogActions({ close = "Cancel", children }: { close?: string; children?: ReactNode }) {
  return (
    <div className="row dialog-actions">
      <Base.Close render={<Button />}>{close}</Base.Close>
      {children}
    </div>
  );
}

/** The last row of a dialog whose form saves something. */
export function SaveActions({ busy }: { busy: boolean }) {
  return (
    <DialogActions>
      <Button type="submit" variant="main" busy={busy}>
        Save
      </Button>
    </DialogActions>
  );
}
