import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { Confirm } from "../../ui/Confirm";
import { Dialog, SaveActions } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import type { SessionRef } from "../../ui/overlay";
import { parseRoute, redirect, sessionOf } from "../../ui/route";
import { Dependents } from "../schedules/Dependents";

interface Props {
  session: SessionRef;
  onClose: () => void;
}

export function RenameDialog({ session, onClose }: Props) {
  const [title, setTitle] = useState(session.title);
  const rename = useMutation({ mutationFn: () => api.renameSession(session.id, title), onSuccess: onClose });
  return (
    <Dialog title="Rename the session" onClose={onClose}>
      <form className="stack" action={() => rename.mutate()}>
        <Field label="Title" error={rename.error?.message}>
          {(control) => (
            <input
              {...control}
              className="input"
              required
              value={title}
              onChange={(event) => setTitle(event.target.value)}
              onFocus={(event) => event.target.select()}
            />
          )}
        </Field>
        <SaveActions busy={rename.isPending} />
      </form>
    </Dialog>
  );
}

export function DeleteDialog({ session, onClose }: Props) {
  const remove = async () => {
    await api.deleteSession(session.id);
    if (sessionOf(parseRoute(location.hash)) === session.id) redirect({ screen: "new" });
  };
  return (
    <Confirm title="Delete this session?" action="Delete session" run={remove} onClose={onClose}>
      The conversation and history of <b>{session.title}</b> are deleted for good. The files in {session.workspace.name}{" "}
      stay as they are.
      <Dependents needs={({ verify }) => verify === session.id} />
    </Confirm>
  );
}
