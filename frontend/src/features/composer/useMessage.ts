import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "../../api/client";
import { updatedByFeed, useSessionAction } from "../../api/queries";
import type { Session, Work } from "../../api/types";
import { useStoredState } from "../../ui/useStoredState";
import { commandsOf, orderIn } from "./commands";
import { useAttachments } from "./useAttachments";

/** A session's unsent message, and the sending of it. */
export function useMessage(session: Session, work: Work) {
  const id = session.session_id;
  const [text, updateText] = useStoredState(`message:${id}`, "");
  const attachments = useAttachments(id);
  // A session's skills are fixed at its start, but its servers' prompts are known only once it has run.
  const { data, refetch } = useQuery({ ...updatedByFeed, queryKey: ["skills", id], queryFn: () => api.listSkills(id) });
  const skills = data?.skills ?? [];
  const invoking = text.startsWith("/");
  useEffect(() => {
    if (invoking) refetch();
  }, [invoking, refetch]);
  const own = commandsOf(session, work).filter(({ name }) => !skills.some((skill) => skill.name === name));
  const send = useSessionAction(id, async (wait: boolean) => {
    const [sent, files, order] = [text, attachments.files, orderIn(text, own)];
    if (order) await order();
    else {
      const body = { ...work, text: sent, wait, attachments: files.map(({ name, data }) => ({ name, data })) };
      await api.sendMessage(id, body);
      attachments.remove(files);
    }
    // What was typed while the message was on its way stays.
    updateText((now) => (now.startsWith(sent) ? now.slice(sent.length) : now));
  });
  return {
    text,
    setText: (next: string) => updateText(() => next),
    attachments,
    commands: [...own.filter(({ offered }) => offered), ...skills],
    send,
    ready: (text.trim() !== "" || attachments.files.length > 0) && !send.isPending,
  };
}
