import { useState } from "react";
import { api } from "../../api/client";
import { useSessionAction } from "../../api/queries";
import type { Question, Response, Session, Work } from "../../api/types";
import { Button } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { modes } from "../permissions/modes";
import { Approval } from "./Approval";
import { Form } from "./Form";

interface Props {
  session: Session;
  work: Work;
  onChoose: (work: Work) => void;
}

/** The approvals and forms that await the user. It sends the answers, so an error stays after its question goes. */
export function Questions({ session, work, onChoose }: Props) {
  const { session_id, questions, running, last_permissions: before } = session;
  const answer = useSessionAction(session_id, async ({ id, response }: { id: string; response: Response }) => {
    const { continues } = await api.answerQuestion(id, response);
    // An answer starts no work by itself.
    if (continues) await api.continueSession(session_id, work);
  });
  const answered = answer.variables?.id;
  const present = (question: Question) => {
    const { id, form, approval, origin } = question;
    const answering = {
      busy: answer.isPending,
      error: id === answered ? answer.error : null,
      onAnswer: (response: Response) => answer.mutate({ id, response }),
    };
    if (form) return <Form key={id} question={question} form={form} running={running} {...answering} />;
    return approval && <Approval key={id} approval={approval} origin={origin} {...answering} />;
  };
  // A night can leave many, so they come one at a time.
  const putOff = questions.filter(({ put_off }) => put_off);
  const [skipped, setSkipped] = useState(0);
  const place = skipped % Math.max(1, putOff.length);
  const shown = putOff[place];
  const mode = work.permissions ?? session.permissions;
  return (
    <>
      {answer.error && !questions.some(({ id }) => id === answered) && (
        <Notice tone="bad" actions={<Button onClick={answer.reset}>Dismiss</Button>}>
          {answer.error.message}
        </Notice>
      )}
      {before && before !== mode && questions.some(({ continues }) => continues) && (
        <Notice
          tone="dim"
          actions={<Button onClick={() => onChoose({ permissions: before })}>Use {modes[before].label} again</Button>}
        >
          Your answer goes on with the work in {modes[mode].label}. It ran in {modes[before].label} before.
        </Notice>
      )}
      {questions.filter(({ put_off }) => !put_off).map(present)}
      {shown && (
        <div className="row">
          <small className="grow">
            {putOff.length > 1 ? `Put off, ${place + 1} of ${putOff.length}. ` : "Put off. "}
            {running ? "The work goes on without it until you answer." : "It has not run."}
          </small>
          {putOff.length > 1 && <Button onClick={() => setSkipped(place + 1)}>Next question</Button>}
        </div>
      )}
      {shown && present(shown)}
    </>
  );
}
