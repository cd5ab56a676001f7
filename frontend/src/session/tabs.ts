import type { ComponentType } from "react";
import { ActivityTab } from "../activity/ActivityTab";
import type { Session } from "../api/types";
import { ContextBadge } from "../context/ContextBadge";
import { ContextTab } from "../context/ContextTab";
import { OverviewTab } from "../overview/OverviewTab";

interface Tab {
  id: string;
  label: string;
  Panel: ComponentType<{ session: Session }>;
  /** Follows the label, whichever tab is open. */
  Badge?: ComponentType<{ session: Session }>;
  needsGoal?: boolean;
}

const tabs: Tab[] = [
  { id: "overview", label: "Overview", Panel: OverviewTab, needsGoal: true },
  { id: "activity", label: "Activity", Panel: ActivityTab },
  { id: "context", label: "Context", Panel: ContextTab, Badge: ContextBadge },
];

/** A session opens on the first of these. */
export const tabsOf = (session: Session) => tabs.filter((tab) => session.goal || !tab.needsGoal);
