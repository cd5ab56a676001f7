import "../ui/theme.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { backlogsQuery } from "../api/backlogs";
import { queryClient } from "../api/cache";
import { followFeed } from "../api/feed";
import { host } from "../api/host";
import { sessionsQuery, settingsQuery } from "../api/queries";
import { followSessions } from "../features/away/followSessions";
import { followNights } from "../features/backlog/seen";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { guardInputMethod } from "../ui/inputMethod";
import { navigate, openFolder } from "../ui/route";
import { App, screensQuery } from "./App";

guardInputMethod(window);
host.onStartFolder(openFolder);
host.onNotificationClick((id) => navigate({ screen: "session", id }));
followFeed();

const page = (
  <StrictMode>
    <CSPProvider disableStyleElements>
      <QueryClientProvider client={queryClient}>
        <ErrorBoundary>
          <App />
        </ErrorBoundary>
      </QueryClientProvider>
    </CSPProvider>
  </StrictMode>
);

// A short wait for the first screen's data saves drawing that screen twice.
const fetched = Promise.all([
  queryClient.prefetchQuery(settingsQuery),
  queryClient.prefetchQuery(sessionsQuery),
  queryClient.prefetchQuery(backlogsQuery),
]);
const timeout = new Promise((resolve) => setTimeout(resolve, 200));

Promise.all([host.ready, Promise.race([fetched, timeout])]).then(() => {
  followSessions();
  followNights();
  createRoot(document.getElementById("root") as HTMLElement).render(page);
  setTimeout(() => queryClient.prefetchQuery(screensQuery), 500);
});
