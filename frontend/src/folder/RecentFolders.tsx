import { useQuery } from "@tanstack/react-query";
import { sessionsQuery } from "../api/queries";
import "./folder.css";

const shown = 4;

export function RecentFolders({ onPick }: { onPick: (path: string) => void }) {
  const { data: sessions = [] } = useQuery(sessionsQuery);
  // A worktree, whose folder is named after a session, is no place to start from.
  const ids = new Set(sessions.map(({ id }) => id));
  const own = sessions.filter(({ workspace }) => !workspace.path.split(/[/\\]/).some((name) => ids.has(name)));
  const names = new Map(own.map(({ workspace }) => [workspace.path, workspace.name]));
  if (names.size === 0) return null;
  return (
    <div className="row recent-folders">
      <small>Recent</small>
      {[...names].slice(0, shown).map(([path, name]) => (
        <button key={path} type="button" className="clip" title={path} onClick={() => onPick(path)}>
          {name}
        </button>
      ))}
    </div>
  );
}
