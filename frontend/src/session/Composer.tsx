import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useId } from "react";
import { api } from "../api/client";
import { settingsQuery, useSessionAction } from "../api/queries";
import type { Mode, Session, Work } from "../api/types";
import { WorkerInput } from "../models/WorkerInput";
import { NoSandbox } from "../settings/ModeChoices";
import { hintOf, modeOptions } from "../settings/modes";
import { Button } from "../ui/Button";
import { useKept } from "../ui/hooks";
import { ErrorNotice } from "../ui/Notice";
import { useSuggestion } from "./useSuggestion";
import "./Composer.css";

interface Props {
  session: Session;
  work: Work & { permissions: Mode };
  onChoose: (part: Work) => void;
}

export function Composer({ session, work, onChoose }: Props) {
  const id = session.session_id;
  const { data: setup } = useQuery(settingsQuery);
  const [text, updateText] = useKept(`message:${id}`, "");
  const send = useSessionAction(id, async (wait: boolean) => {
    const sent = text;
    await api.sendMessage(id, { ...work, text: sent, wait });
    // What was typed while the message was on its way stays.
    updateText((now) => (now.startsWith(sent) ? now.slice(sent.length) : now));
  });
  const ready = text.trim() !== "" && !send.isPending;
  const hint = useId();
  const suggestion = useSuggestion(id, session.running || send.isPending, setup?.suggestions === true && text === "");
  const onKey = (event: KeyboardEvent) => {
    if (event.key === "Tab" && !event.shiftKey && suggestion) {
      event.preventDefault();
      updateText(() => suggestion);
    }
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (ready) send.mutate(false);
  };
  return (
    <>
      <ErrorNotice error={send.error} />
      {work.permissions !== session.permissions && <NoSandbox setup={setup} mode={work.permissions} />}
      <div className="composer">
        <div className="composer-text" data-text={text || suggestion}>
          <textarea
            aria-label="Message"
            rows={1}
            aria-describedby={suggestion ? hint : undefined}
            placeholder={suggestion || (session.running ? "Steer the agent" : "Message the agent")}
            value={text}
            onChange={({ target }) => updateText(() => target.value)}
            onKeyDown={onKey}
          />
        </div>
        <div className="row composer-tools">
          {suggestion && <small id={hint}>Tab takes the suggestion</small>}
          {setup?.has_provider && !session.running ? (
            <WorkerInput
              className="composer-choice composer-model"
              aria-label="Model"
              title="The model for the next work"
              setup={setup}
              placeholder={session.model || setup.model}
              value={work.model ?? ""}
              onChange={(model) => onChoose({ model })}
            />
          ) : (
            <small className="clip composer-model">{session.model}</small>
          )}
          {!session.running && (
            <select
              className="composer-choice"
              aria-label="Permissions"
              title={hintOf(work.permissions, setup)}
              value={work.permissions}
              onChange={({ target }) => onChoose({ permissions: target.value as Mode })}
            >
              {modeOptions(setup).map(({ value, label }) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          )}
          {session.running && (
            <Button title="The agent gets it once this turn is over" busy={!ready} onClick={() => send.mutate(true)}>
              Queue
            </Button>
          )}
          <Button
            variant="main"
            title={session.running ? "The agent gets it after its current step" : undefined}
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
