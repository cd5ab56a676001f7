import { useMutation } from "@tanstack/react-query";
import { SquareArrowOutUpRight } from "lucide-react";
import { api } from "../../api/client";
import { Button } from "../../ui/Button";
import { CopyButton } from "../../ui/CopyButton";
import { showToast } from "../../ui/Toast";

interface Props {
  session: string;
  /** The session's own. */
  folder: string;
  /** From that folder, with slashes. Without it, the actions are on the folder. */
  file?: string;
}

export function PathActions({ session, folder, file }: Props) {
  const open = useMutation({ mutationFn: () => api.openInEditor(session, file), onError: (error) => showToast(error) });
  const separator = folder.startsWith("/") ? "/" : "\\";
  return (
    <>
      <Button
        variant="quiet"
        aria-label="Open in editor"
        title="Open in editor"
        busy={open.isPending}
        onClick={() => open.mutate()}
      >
        <SquareArrowOutUpRight />
      </Button>
      <CopyButton label="Copy path" text={[folder, ...(file?.split("/") ?? [])].join(separator)} />
    </>
  );
}
