import "./ui/theme.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/cache";
import { followFeed } from "./api/feed";
import { host } from "./api/host";
import { followSessions } from "./away/followSessions";
import { App } from "./shell/App";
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

host.ready.then(() => {
  followSessions();
  createRoot(document.getElementById("root") as HTMLElement).render(page);
});
