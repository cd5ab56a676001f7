import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useId, useRef } from "react";
import { settingsQuery } from "../../api/queries";
import { Button } from "../../ui/Button";
import { ErrorNotice } from "../../ui/Notice";
import { NoSandbox } from "../permissions/ModeChoices";
import { AttachButton, Attachments } from "./Attachments";
import { Completions } from "./Completions";
import { pastedFiles } from "./paste";
import { loaderFor } from "./useAttachments";
import { useMessage } from "./useMessage";
import { useSuggestion } from "./useSuggestion";
import { useTextBox } from "./useTextBox";
import { type WorkChoiceProps, WorkChoices } from "./WorkChoices";
import "./Composer.css";

export function Composer({ session, work, onChoose }: WorkChoiceProps) {
  const { session_id: id, running } = session;
  const { data: setup } = useQuery(settingsQuery);
  const { text, setText, attachments, commands, send, ready } = useMessage(session, work);
  const box = useRef<HTMLTextAreaElement>(null);
  const { completion, props } = useTextBox({ box, text, setText, where: { session: id }, commands });
  const hint = useId();
  const suggestion = useSuggestion(id, running || send.isPending, setup?.suggestions === true && text === "");
  const attach = (files: File[]) => attachments.add(files.map(loaderFor));

  const onKey = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return; // its arrow keys and Tab are the input method's
    if (completion.onKey(event)) event.stopPropagation();
    else if (event.key === "Tab" && !event.shiftKey && suggestion) setText(suggestion);
    else if (event.key !== "Enter" || event.shiftKey) return;
    else if (ready) send.mutate(false);
    event.preventDefault();
  };
  return (
    <>
      <ErrorNotice error={attachments.error ?? send.error} />
      {work.permissions !== session.permissions && <NoSandbox setup={setup} mode={work.permissions} />}
      <div className="composer">
        <Completions {...completion} />
        <Attachments files={attachments.files} onRemove={(file) => attachments.remove([file])} />
        <div className="composer-text" data-text={text || suggestion}>
          <textarea
            {...props}
            aria-label="Message"
            rows={1}
            aria-describedby={suggestion ? hint : undefined}
            placeholder={suggestion || (running ? "Steer the agent" : "Message the agent")}
            title="@ names a file, / begins a command"
            onKeyDown={onKey}
            onPaste={(event) => pastedFiles(event).then(attach)}
          />
        </div>
        <div className="row composer-tools">
          {suggestion && <small id={hint}>Tab takes the suggestion</small>}
          <AttachButton onPick={attach} />
          <WorkChoices session={session} work={work} onChoose={onChoose} setup={setup} />
          {running && (
            <Button title="The agent gets it once this turn is over" busy={!ready} onClick={() => send.mutate(true)}>
              Queue
            </Button>
          )}
          <Button
            variant="main"
            title={running ? "The agent gets it after its current step" : undefined}
            busy={!ready}
            onClick={() => send.mutate(false)}
          >
            Send
          </Button>
        </div>
      </div>
    </>
  );
}
