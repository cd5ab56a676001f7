import { queryOptions, useQuery } from "@tanstack/react-query";
import { PanelLeft } from "lucide-react";
import { useRef, useState } from "react";
import { useOutage } from "../api/feed";
import { useFolderPicker } from "../features/folder/useFolderPicker";
import { DeleteSessionsOffer } from "../features/memory/DeleteSessionsOffer";
import { Sidebar } from "../features/sidebar/Sidebar";
import { Button } from "../ui/Button";
import { Loading } from "../ui/EmptyState";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { useOnChange } from "../ui/hooks";
import { Notice } from "../ui/Notice";
import { hrefOf, openFolder, type Route, useRoute } from "../ui/route";
import { Toast } from "../ui/Toast";
import { DropZone } from "./DropZone";
import { Home } from "./Home";
import { Locked } from "./Locked";
import { Overlays } from "./Overlays";
import { useCommands } from "./useCommands";
import "./App.css";
import "./narrow.css";

export function App() {
  const route = useRoute();
  const outage = useOutage();
  const picker = useFolderPicker(openFolder);
  const commands = useCommands(route, picker.open);
  const main = useRef<HTMLElement>(null);
  // In a narrow window the sidebar takes the place of the screen, until the user goes somewhere.
  const [unfolded, setUnfolded] = useState(false);
  useOnChange(hrefOf(route), () => {
    setUnfolded(false);
    // The control that led here may be gone, and the keyboard's focus with it.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  });
  if (outage === "denied") return <Locked />;
  return (
    <div className="app" data-unfolded={unfolded || undefined}>
      <div className="row app-bar">
        <Button variant="quiet" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          <PanelLeft />
          Sessions
        </Button>
      </div>
      <button type="button" className="button app-skip" onClick={() => main.current?.focus()}>
        Skip the sidebar
      </button>
      <Sidebar route={route} commands={commands} />
      <main ref={main} className="app-main" tabIndex={-1}>
        {outage === "lost" && (
          <Notice tone="bad" title="Belay is not answering.">
            What you see may be out of date. This page reconnects by itself; if Belay has stopped, start it again and
            open its new link.
          </Notice>
        )}
        <ErrorBoundary key={route.screen === "session" ? route.id : route.screen}>
          <Screen route={route} />
        </ErrorBoundary>
      </main>
      {picker.dialog}
      <Overlays commands={commands} />
      <Toast />
      <DropZone />
      <DeleteSessionsOffer />
    </div>
  );
}

/** Loads the other screens after start-up. React.lazy is not used because it delays the first render by 300 ms. */
export const screensQuery = queryOptions({
  queryKey: ["screens"],
  queryFn: () => import("./Screens"),
  staleTime: "static",
  gcTime: Number.POSITIVE_INFINITY,
});

function Screen({ route }: { route: Route }) {
  const { data } = useQuery({ ...screensQuery, enabled: route.screen !== "new", throwOnError: route.screen !== "new" });
  if (route.screen === "new") return <Home folder={route.folder} />;
  return data ? <data.Screens route={route} /> : <Loading />;
}
