import { type SubmitEvent, useEffect, useRef, useState } from "react";
import { ApiError } from "../../api/error";
import type { Question, QuestionForm, Response } from "../../api/types";
import { Button } from "../../ui/Button";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { StatusShape } from "../../ui/status";
import { sessionStore, useStoredState } from "../../ui/useStoredState";
import { askerOf, describeWaiting } from "./asker";
import { FormField } from "./FormField";
import { contentOf, initialValue } from "./values";
import "./Approval.css";
import "./form.css";

interface Props {
  question: Question;
  form: QuestionForm;
  running: boolean;
  busy: boolean;
  error: Error | null;
  onAnswer: (response: Response) => void;
}

export function Form({ question, form: { message, fields }, running, busy, error, onAnswer }: Props) {
  const [values, update] = useStoredState(`form:${question.id}`, fields.map(initialValue), sessionStore);
  const problems = new Map(Object.entries((error instanceof ApiError && error.fields) || {}));
  const [blank, setBlank] = useState(false);
  const element = useRef<HTMLFormElement>(null);
  // In a long form, the field at fault may be scrolled out of sight.
  useEffect(() => {
    if (error) element.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [error]);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const content = contentOf(fields, values);
    // An MCP server may mean something by an empty form. An agent learns nothing from it.
    const isBlank =
      question.origin.kind !== "mcp" &&
      fields.length > 0 &&
      !fields.some(({ required }) => required) &&
      Object.values(content).every((value) => value === undefined);
    setBlank(isBlank);
    if (!busy && !isBlank) onAnswer({ content });
  };
  return (
    <form ref={element} className="approval form" aria-label="Question" noValidate onSubmit={submit}>
      <div className="row approval-title" role="alert">
        <StatusShape status="needs_you" />
        <h2>{askerOf(question.origin)} asks</h2>
        <span className="dim">{describeWaiting(question, running)}</span>
      </div>
      <p className="verbatim">{message}</p>
      <div className="form-fields">
        {fields.map((field, index) => (
          <FormField
            key={field.name}
            field={field}
            untitled={field.title === message}
            value={values[index] ?? ""}
            error={problems.get(field.name)}
            onChange={(value) => update((old) => old.with(index, value))}
          />
        ))}
      </div>
      {blank && <Notice tone="bad">Choose an answer or write one first. To give none, press Decline.</Notice>}
      {problems.size === 0 && <ErrorNotice error={error} />}
      <div className="row form-actions">
        <Button type="submit" variant="main" busy={busy}>
          Send answer
        </Button>
        <Button busy={busy} onClick={() => onAnswer({ decline: true })}>
          Decline
        </Button>
      </div>
    </form>
  );
}
