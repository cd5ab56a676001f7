import "./ui/theme.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/cache";
import { followFeed } from "./api/feed";
import { host } from "./api/host";
import { sessionsQuery, settingsQuery } from "./api/queries";
import { followSessions } from "./away/followSessions";
import { App, screensQuery } from "./shell/App";
import { Boundary } from "./shell/Boundary";
import { openFolder } from "./shell/route";
import { guardInputMethod } from "./ui/inputMethod";

guardInputMethod(window);
host.onStartFolder(openFolder);
followFeed();

const page = (
  <StrictMode>
    <CSPProvider disableStyleElements>
      <QueryClientProvider client={queryClient}>
        <Boundary>
          <App />
        </Boundary>
      </QueryClientProvider>
    </CSPProvider>
  </StrictMode>
);

// A short wait for the first screen's data saves drawing that screen twice.
const fetched = Promise.all([queryClient.prefetchQuery(settingsQuery), queryClient.prefetchQuery(sessionsQuery)]);
const impatience = new Promise((resolve) => setTimeout(resolve, 200));

Promise.all([host.ready, Promise.race([fetched, impatience])]).then(() => {
  followSessions();
  createRoot(document.getElementById("root") as HTMLElement).render(page);
  setTimeout(() => queryClient.prefetchQuery(screensQuery), 500);
});
