import { useId, useState } from "react";
import type { Changes, SnapshotFileChange } from "../../api/types";
import { literal } from "../../ui/Field";
import { More, usePages } from "../../ui/More";
import type { Actions } from "./actions";
import { Counts } from "./Counts";
import { FileSection } from "./FileSection";
import "./diff.css";

/** With fewer files than this, the list has no filter. */
const filterFrom = 10;

interface Props {
  changes: Changes;
  /** Puts a list of the files beside their diffs. */
  indexed?: boolean;
  actions?: Actions;
}

export function FileList({ changes: { files, from_snapshot, to_snapshot, others }, indexed, actions }: Props) {
  const prefix = useId();
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const { shown, ...more } = usePages(files.filter(({ path }) => path.toLowerCase().includes(wanted)));
  const jump = (path: string) => {
    const section = document.getElementById(prefix + path);
    section?.scrollIntoView();
    section?.querySelector("button")?.focus({ preventScroll: true });
  };
  return (
    <>
      {(files.length >= filterFrom || filter) && (
        <input
          {...literal}
          className="input"
          type="search"
          aria-label="Filter files"
          placeholder="Filter files"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      <div className="files">
        {indexed && (
          <nav className="files-index" aria-label="Changed files">
            {shown.map((file) => (
              <Entry key={file.path} file={file} onClick={() => jump(file.path)} />
            ))}
            <More {...more} />
          </nav>
        )}
        <div className="stack grow">
          {shown.length === 0 && <p className="dim">No changed file has that in its path.</p>}
          {shown.map((file) => (
            <FileSection
              key={file.path}
              id={prefix + file.path}
              file={file}
              byOthers={others?.includes(file.path)}
              span={{ from_snapshot, to_snapshot, path: file.path }}
              actions={actions}
            />
          ))}
          <More {...more} />
        </div>
      </div>
    </>
  );
}

function Entry({ file, onClick }: { file: SnapshotFileChange; onClick: () => void }) {
  const slash = file.path.lastIndexOf("/");
  return (
    <button type="button" className="row" title={file.path} onClick={onClick}>
      <span className="grow clip">
        {file.path.slice(slash + 1)} <small>{file.path.slice(0, Math.max(0, slash))}</small>
      </span>
      <Counts added={file.added} removed={file.removed} />
    </button>
  );
}
