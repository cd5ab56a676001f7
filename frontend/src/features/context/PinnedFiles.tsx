import { Info } from "lucide-react";
import type { Project } from "../../api/types";
import { Disclosure } from "../../ui/Disclosure";
import { Facts } from "../../ui/Facts";
import { type PinnedProps, SourceTable } from "./SourceTable";

/** All that a revision holds. */
export function PinnedFiles(props: PinnedProps) {
  const { set } = props;
  return (
    <>
      {set.sources.length > 0 ? <SourceTable {...props} /> : <NoFiles />}
      {set.notes.map(({ path, message }) => (
        <p key={path + message} className="remark dim">
          <Info />
          <span>
            {!message.includes(path) && `${path}: `}
            {message}
          </span>
        </p>
      ))}
      <ProjectSettings project={set.project} />
    </>
  );
}

function NoFiles() {
  return (
    <p className="dim instructions-none">
      No instruction files are pinned. In every folder of the workspace Belay reads <code>AGENTS.md</code>,{" "}
      <code>CLAUDE.md</code>, <code>.claude/rules/</code>, and <code>instructions.md</code> and{" "}
      <code>{"rules/**/*.md"}</code> under <code>.belay/</code> or <code>.prayu/</code>. Add one, and it appears here
      for you to confirm.
    </p>
  );
}

function ProjectSettings({ project }: { project: Project }) {
  const settings = [
    { label: "Preferred model", values: [project.model] },
    { label: "Suggested checks", values: project.checks },
    { label: "Protected files", values: project.protect },
    { label: "Worktree setup", values: [project.worktree.setup] },
  ].filter(({ values }) => values.some(Boolean));
  if (settings.length === 0) return null;
  return (
    <Disclosure summary="Project settings">
      <Facts facts={settings.map(({ label, values }) => ({ label, value: values.join("\n"), literal: true }))} />
      <small>
        From .belay/config.toml, and pinned with the instructions. The model and the setup command apply only once you
        approve them, under Project in the settings.
      </small>
    </Disclosure>
  );
}
