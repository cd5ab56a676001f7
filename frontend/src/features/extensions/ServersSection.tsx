import type { ServerRow } from "../../api/types";
import { Card } from "../../ui/Card";
import { Disclosure } from "../../ui/Disclosure";
import { plural } from "../../ui/format";
import { ofServer } from "./definitions";
import { Entry } from "./Entry";
import { serverLook } from "./looks";
import { Problems } from "./Problems";
import { SignIn } from "./SignIn";
import { StartServers } from "./StartServers";
import { type LoadedExtensions, WithExtensions } from "./WithExtensions";

export function ServersSection() {
  return (
    <WithExtensions>
      {({ found, project, onReview }) => (
        <Card title="MCP servers">
          <small>
            They give the agent further tools. Yours go in <code>{found.servers_file}</code>, and a project’s in{" "}
            <code>.mcp.json</code>. Those of Claude Code and Codex run once you import them.
          </small>
          <Problems problems={found.problems} />
          {found.servers.some(({ approved, state }) => approved && state !== "unusable") && (
            <StartServers key={project} project={project} />
          )}
          {found.servers.length > 0 ? (
            <ServerList project={project} servers={found.servers} onReview={onReview} />
          ) : (
            <p className="dim">No servers were found.</p>
          )}
        </Card>
      )}
    </WithExtensions>
  );
}

const shadowed = "Another server has this name, and is used instead.";

export function ServerList({ project, servers, onReview }: { servers: ServerRow[] } & Omit<LoadedExtensions, "found">) {
  return (
    <ul className="extensions">
      {servers.map((server) => {
        const { state, error, notes = [], tools = [], prompts = [] } = server;
        const definition = ofServer(server);
        return (
          <Entry
            key={definition.place}
            definition={definition}
            look={serverLook(server)}
            problem={state === "shadowed" ? shadowed : error}
            onReview={onReview}
          >
            {notes.length > 0 && <small className="verbatim">{notes.join("\n")}</small>}
            {state === "ready" && tools.length === 0 && <small>It offers no tools.</small>}
            {tools.length > 0 && (
              <Disclosure summary={plural(tools.length, "tool")}>
                <code className="verbatim">{tools.join("\n")}</code>
              </Disclosure>
            )}
            {prompts.length > 0 && (
              <Disclosure summary={plural(prompts.length, "prompt")}>
                <code className="verbatim">{prompts.map((name) => `/${name}`).join("\n")}</code>
              </Disclosure>
            )}
            <SignIn project={project} server={server} />
          </Entry>
        );
      })}
    </ul>
  );
}
