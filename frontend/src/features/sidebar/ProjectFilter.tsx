import { useQuery } from "@tanstack/react-query";
import { backlogsQuery } from "../../api/backlogs";
import { sessionsQuery } from "../../api/queries";
import { folderName } from "../../ui/format";

/** Every project that has a backlog or a session. */
export function useProjects(): string[] {
  const { data: backlogs = [] } = useQuery(backlogsQuery);
  const { data: ofSessions = [] } = useQuery({
    ...sessionsQuery,
    select: (sessions) => [...new Set(sessions.map(({ project }) => project))],
  });
  return [...new Set([...backlogs.map(({ workspace }) => workspace.path), ...ofSessions])];
}

interface Props {
  projects: string[];
  value?: string;
  onChange: (project: string) => void;
}

export function ProjectFilter({ projects, value = "", onChange }: Props) {
  const names = projects.map(folderName);
  const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return (
    <select
      className="sidebar-search clip"
      aria-label="Narrow the list"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    >
      <option value="">All projects</option>
      {projects.map((path) => (
        <option key={path} value={path}>
          {isShared(folderName(path)) ? path : folderName(path)}
        </option>
      ))}
    </select>
  );
}
