import { NewScheduleScreen } from "../schedules/NewScheduleScreen";
import { SchedulesScreen } from "../schedules/SchedulesScreen";
import { SessionScreen } from "../session/SessionScreen";
import { SettingsScreen } from "../settings/SettingsScreen";
import type { Route } from "./route";

/** Every screen but the first. */
export function Screens({ route }: { route: Route }) {
  switch (route.screen) {
    case "schedules":
      return route.adding ? <NewScheduleScreen /> : <SchedulesScreen />;
    case "settings":
      return <SettingsScreen section={route.section} project={route.project} />;
    case "session":
      return <SessionScreen id={route.id} tab={route.tab} at={route.at} />;
  }
}
