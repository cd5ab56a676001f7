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
  /** It fetches what it needs, so that a broken settings file closes only the sections that read it. */
  Panel: ComponentType;
}

export const sections: [Section, ...Section[]] = [
  { id: "models", label: "Models", Panel: ModelsSection },
  { id: "permissions", label: "Permissions", Panel: PermissionsSection },
  { id: "away", label: "While away", Panel: AwaySection },
  { id: "hooks", label: "Hooks", Panel: HooksSection },
  { id: "skills", label: "Skills", Panel: SkillsSection },
  { id: "servers", label: "MCP servers", Panel: ServersSection },
  { id: "project", label: "Project", Panel: ProjectSection },
  { id: "memory", label: "Memory", Panel: MemoryCard },
  { id: "storage", label: "Storage", Panel: StorageSection },
  { id: "import", label: "Import", Panel: ReasonixCard },
  { id: "diagnostics", label: "Diagnostics", Panel: DiagnosticsSection },
];
