import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Undo2 } from "lucide-react";
import { useState } from "react";
import { fileDiffQuery } from "../../api/checkpoints";
import type { FileSpan, SnapshotFileChange } from "../../api/types";
import { Button } from "../../ui/Button";
import { useInView } from "../../ui/hooks";
import { ErrorNotice } from "../../ui/Notice";
import { PathActions } from "../shipping/PathActions";
import type { Actions } from "./actions";
import { Counts } from "./Counts";
import { Hunks } from "./Hunks";
import { remarksOn } from "./rows";

/** A longer diff waits to be opened. */
const openLines = 500;
const lineHeight = 20;

interface Props {
  id: string;
  file: SnapshotFileChange;
  byOthers?: boolean;
  span: FileSpan;
  actions?: Actions;
}

export function FileSection({ id, file, byOthers, span, actions }: Props) {
  const [open, setOpen] = useState(file.kind !== "removed" && file.added + file.removed <= openLines);
  const tags = [
    file.kind === "added" && "new",
    file.kind === "removed" && "deleted",
    file.binary && "binary",
    file.mode_changed && "mode changed",
    file.uncounted && "lines not counted",
    byOthers && "changed by others",
  ];
  return (
    <section id={id} className="file" aria-label={file.path}>
      <div className="row file-head">
        <button type="button" className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          <code>{file.path}</code>
          <Counts added={file.added} removed={file.removed} />
          <small>{tags.filter(Boolean).join(" · ")}</small>
        </button>
        {actions?.folder && file.kind !== "removed" && (
          <PathActions session={actions.session} folder={actions.folder} file={file.path} />
        )}
        {actions?.revert && (
          <Button variant="quiet" busy={actions.busy} onClick={() => actions.revert?.(span)}>
            <Undo2 />
            Revert file
          </Button>
        )}
      </div>
      {open && <Body file={file} span={span} actions={actions} />}
    </section>
  );
}

function Body({ file, span, actions }: Omit<Props, "id">) {
  const [inSight, ref] = useInView();
  const { data: diff, error } = useQuery({ ...fileDiffQuery(span), enabled: inSight });
  // Reserving the diff's height keeps the files below off screen, so that they are not loaded yet.
  const minHeight = diff || error ? undefined : (file.added + file.removed + 2) * lineHeight;
  return (
    <div ref={ref} className="file-body" style={{ minHeight }}>
      <ErrorNotice error={error} />
      {diff && <Hunks diff={diff} actions={actions} />}
      {diff &&
        remarksOn(diff).map((remark) => (
          <p key={remark} className="file-remark">
            {remark}
          </p>
        ))}
    </div>
  );
}
