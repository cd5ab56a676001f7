import { AttemptsScreen } from "../features/attempts/AttemptsScreen";
import { BacklogScreen } from "../features/backlog/BacklogScreen";
import { EditScheduleScreen, NewScheduleScreen } from "../features/schedules/NewScheduleScreen";
import { SchedulesScreen } from "../features/schedules/SchedulesScreen";
import { SessionScreen } from "../features/session/SessionScreen";
import { SettingsScreen } from "../features/settings/SettingsScreen";
import type { Route } from "../ui/route";

/** Every screen but the first. */
export function Screens({ route }: { route: Route }) {
  switch (route.screen) {
    case "schedules":
      if (route.editing) return <EditScheduleScreen id={route.editing} />;
      return route.adding ? <NewScheduleScreen /> : <SchedulesScreen />;
    case "backlog":
      return <BacklogScreen project={route.project} />;
    case "attempts":
      return <AttemptsScreen key={route.id} id={route.id} />;
    case "settings":
      return <SettingsScreen section={route.section} project={route.project} />;
    case "session":
      return <SessionScreen id={route.id} tab={route.tab} at={route.at} />;
  }
}
