import { useOutage } from "../api/feed";
import { DropZone } from "../folder/DropZone";
import { Leftovers } from "../memory/Leftovers";
import { NewScheduleScreen } from "../schedules/NewScheduleScreen";
import { SchedulesScreen } from "../schedules/SchedulesScreen";
import { SessionScreen } from "../session/SessionScreen";
import { SettingsScreen } from "../settings/SettingsScreen";
import { Sidebar } from "../sidebar/Sidebar";
import { Notice } from "../ui/Notice";
import { Boundary } from "./Boundary";
import { Home } from "./Home";
import { Locked } from "./Locked";
import { type Route, useRoute } from "./route";
import "./App.css";

export function App() {
  const route = useRoute();
  const outage = useOutage();
  if (outage === "denied") return <Locked />;
  return (
    <div className="app">
      <Sidebar route={route} />
      <main className="app-main">
        {outage === "lost" && (
          <Notice tone="bad" title="Belay is not answering.">
            What you see may be out of date. This page reconnects by itself; if Belay has stopped, start it again.
          </Notice>
        )}
        <Boundary key={route.screen === "session" ? route.id : route.screen}>
          <Screen route={route} />
        </Boundary>
      </main>
      <DropZone />
      <Leftovers />
    </div>
  );
}

function Screen({ route }: { route: Route }) {
  switch (route.screen) {
    case "new":
      return <Home folder={route.folder} />;
    case "schedules":
      return route.adding ? <NewScheduleScreen /> : <SchedulesScreen />;
    case "settings":
      return <SettingsScreen section={route.section} project={route.project} />;
    case "session":
      return <SessionScreen id={route.id} tab={route.tab} at={route.at} />;
  }
}
