import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { api } from "../../api/client";
import { projectQuery } from "../../api/queries";
import type { Backlog, BacklogItem } from "../../api/types";
import { Button } from "../../ui/Button";
import { Choices } from "../../ui/Choices";
import { Field, literal } from "../../ui/Field";
import { SelectField } from "../../ui/SelectField";
import { useStoredState } from "../../ui/useStoredState";
import { BudgetFields } from "../goal/BudgetFields";
import { CeilingField } from "../goal/CeilingField";
import { ChecksField } from "../goal/ChecksField";
import { FurtherFields } from "../goal/FurtherFields";
import { ObjectiveField, submitOnModifiedEnter } from "../goal/fields";
import { blankTerms, formOf, requestOf, type Terms } from "../goal/terms";
import { FormDialog } from "./FormDialog";

interface Props {
  backlog: Backlog;
  onClose: () => void;
}

const sources = [
  { value: "objective", label: "One goal" },
  { value: "list", label: "A list" },
  { value: "issue", label: "An issue" },
];

const blank = { source: "objective", terms: blankTerms, list: "", issue: "" };

export function AddDialog({ backlog, onClose }: Props) {
  const workspace = backlog.workspace.path;
  const [form, update] = useStoredState(`backlog-add:${workspace}`, blank);
  const change = (part: Partial<typeof blank>) => update((old) => ({ ...old, ...part }));
  const [after, setAfter] = useState("");
  const folder = useQuery(projectQuery(workspace));
  const offered = folder.data?.suggested_checks ?? [];
  const terms = { terms: form.terms, onChange: (terms: Terms) => change({ terms }) };
  const add = async () => {
    const { objective, ...rest } = requestOf(form.terms, offered);
    const { source, list, issue } = form;
    const what = source === "list" ? { list } : source === "issue" ? { issue: issue.trim() } : { objective };
    await api.addToBacklog({ workspace, after, ...rest, ...what });
    update(() => blank);
  };
  return (
    <FormDialog
      title="Add to the backlog"
      action="Add to backlog"
      loading={folder.isPending}
      run={add}
      onClose={onClose}
    >
      <Choices label="What to add" options={sources} value={form.source} onChange={(source) => change({ source })} />
      {form.source === "objective" && <ObjectiveField {...terms} />}
      {form.source === "list" && <ListField list={form.list} onChange={(list) => change({ list })} />}
      {form.source === "issue" && (
        <Field label="The issue’s address" hint="It is read with gh and quoted. Its text sets no check, limit or mode.">
          {(control) => (
            <input
              {...control}
              {...literal}
              className="input input-code"
              required
              placeholder="https://github.com/OWNER/REPO/issues/12"
              value={form.issue}
              onChange={({ target }) => change({ issue: target.value })}
            />
          )}
        </Field>
      )}
      <TermsFields {...terms} offered={offered} others={backlog.items} after={after} onAfter={setAfter} />
    </FormDialog>
  );
}

const maxListBytes = 1 << 20;

function ListField({ list, onChange }: { list: string; onChange: (list: string) => void }) {
  const chooser = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState<string>();
  const read = (file?: File) => {
    if (!file) return;
    if (file.size > maxListBytes)
      return setProblem(`${file.name} is larger than 1 MiB, which is the most that a list can be.`);
    setProblem(undefined);
    file.text().then(onChange, () => setProblem(`${file.name} cannot be read.`));
  };
  return (
    <Field
      label="Markdown list"
      hint="Each open top-level item becomes a goal, with all that is under it."
      error={problem}
    >
      {(control) => (
        <>
          <textarea
            {...control}
            className="input"
            rows={6}
            required
            placeholder={"- [ ] Parse week dates\n- [ ] Round refunds to whole cents"}
            value={list}
            onChange={({ target }) => onChange(target.value)}
            onKeyDown={submitOnModifiedEnter}
          />
          <div>
            <Button onClick={() => chooser.current?.click()}>Read a file…</Button>
          </div>
          <input
            ref={chooser}
            type="file"
            hidden
            onChange={({ target }) => {
              read(target.files?.[0]);
              target.value = "";
            }}
          />
        </>
      )}
    </Field>
  );
}

export function EditDialog({ backlog, item, onClose }: Props & { item: BacklogItem }) {
  const [form, setForm] = useState(() => formOf(item.terms));
  const [after, setAfter] = useState(item.after ?? "");
  const offered = item.terms.checks ?? [];
  const terms = { terms: form, onChange: setForm };
  const save = () => api.editBacklogItem(item.id, { ...requestOf(form, offered), after });
  const others = backlog.items.filter(({ id }) => id !== item.id);
  return (
    <FormDialog title="Edit the goal" action="Save" run={save} onClose={onClose}>
      <ObjectiveField {...terms} />
      <TermsFields {...terms} offered={offered} others={others} after={after} onAfter={setAfter} />
    </FormDialog>
  );
}

interface TermsProps {
  terms: Terms;
  onChange: (terms: Terms) => void;
  offered: string[];
  others: BacklogItem[];
  after: string;
  onAfter: (id: string) => void;
}

function TermsFields({ offered, others, after, onAfter, ...terms }: TermsProps) {
  return (
    <>
      <ChecksField {...terms} offered={offered} />
      {others.length > 0 && (
        <SelectField
          label="After"
          hint="It waits for that goal, and starts from its branch."
          options={{ "": "No other goal", ...Object.fromEntries(others.map(({ id, title }) => [id, title])) }}
          value={after}
          onChange={onAfter}
        />
      )}
      <div className="fields-row">
        <BudgetFields {...terms} />
      </div>
      <CeilingField {...terms} />
      <FurtherFields {...terms} />
    </>
  );
}
