import type { ComponentType } from "react";
import { AwaySection } from "../away/AwaySection";
import { HooksSection } from "../extensions/HooksSection";
import { ProjectSection } from "../extensions/ProjectSection";
import { ServersSection } from "../extensions/ServersSection";
import { SkillsSection } from "../extensions/SkillsSection";
import { MemoryCard } from "../memory/MemoryCard";
import { ModelsSection } from "../models/ModelsSection";
import { PermissionsSection } from "../permissions/PermissionsSection";
import { DiagnosticsSection } from "./DiagnosticsSection";
import { ReasonixCard } from "./ReasonixCard";
import { StorageSection } from "./StorageSection";

interface Section {
  id: string;
  label: string;
  /** Further words that a search finds it by. */
  topics: string;
  /** It fetches what it needs, so that a broken settings file closes only the sections that read it. */
  Panel: ComponentType;
}

export const sections: [Section, ...Section[]] = [
  {
    id: "models",
    label: "Models",
    topics: "providers API keys accounts pools router examiner default ceiling prices catalogue agents",
    Panel: ModelsSection,
  },
  {
    id: "permissions",
    label: "Permissions",
    topics: "sandbox network rules allow deny mode folders",
    Panel: PermissionsSection,
  },
  { id: "away", label: "While away", topics: "notifications command sleep resume phone", Panel: AwaySection },
  { id: "hooks", label: "Hooks", topics: "trust", Panel: HooksSection },
  { id: "skills", label: "Skills", topics: "commands subagents", Panel: SkillsSection },
  { id: "servers", label: "MCP servers", topics: "tools sign in", Panel: ServersSection },
  { id: "project", label: "Project", topics: "trust setup", Panel: ProjectSection },
  { id: "memory", label: "Memory", topics: "remember export", Panel: MemoryCard },
  { id: "storage", label: "Storage", topics: "disk snapshots worktrees clean", Panel: StorageSection },
  { id: "import", label: "Import", topics: "Reasonix", Panel: ReasonixCard },
  { id: "diagnostics", label: "Diagnostics", topics: "doctor log problems", Panel: DiagnosticsSection },
];
