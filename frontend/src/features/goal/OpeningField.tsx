import type { RefObject } from "react";
import { Field } from "../../ui/Field";
import { AttachButton, Attachments } from "../composer/Attachments";
import { Completions } from "../composer/Completions";
import { pastedFiles } from "../composer/paste";
import { loaderFor, type useAttachments } from "../composer/useAttachments";
import { useTextBox } from "../composer/useTextBox";
import { submitOnModifiedEnter, wording } from "./fields";
import "../composer/Composer.css";

interface Props {
  box: RefObject<HTMLTextAreaElement | null>;
  chat?: boolean;
  folder: string;
  text: string;
  setText: (text: string) => void;
  attachments: ReturnType<typeof useAttachments>;
  error?: string;
}

/** The objective or first message of new work, with its files. */
export function OpeningField({ box, chat, folder, text, setText, attachments, error }: Props) {
  const { label, placeholder } = wording[chat ? "chat" : "goal"];
  const { completion, props } = useTextBox({ box, text, setText, where: { folder }, commands: [] });
  const attach = (files: File[]) => attachments.add(files.map(loaderFor));
  return (
    <Field label={label} error={attachments.error?.message ?? error}>
      {(control) => (
        <div className="opening">
          <textarea
            {...control}
            {...props}
            className="input"
            rows={4}
            placeholder={placeholder}
            onKeyDown={(event) => {
              if (event.nativeEvent.isComposing) return;
              if (completion.onKey(event)) event.preventDefault();
              else submitOnModifiedEnter(event);
            }}
            onPaste={(event) => pastedFiles(event).then(attach)}
          />
          <Completions {...completion} />
          <div className="row">
            <AttachButton onPick={attach} />
            <Attachments files={attachments.files} onRemove={(file) => attachments.remove([file])} />
            {attachments.files.length === 0 && <small>Attach images or text, or name a file with @.</small>}
          </div>
        </div>
      )}
    </Field>
  );
}
