import { Card } from "../../ui/Card";
import { Notice } from "../../ui/Notice";
import { DenyRules } from "./DenyRules";
import { isFromProject, ofSetting } from "./definitions";
import { Entry } from "./Entry";
import { HookList } from "./HooksSection";
import { approvalLook } from "./looks";
import { Problems } from "./Problems";
import { ServerList } from "./ServersSection";
import { type LoadedExtensions, WithExtensions } from "./WithExtensions";

/** All that comes with a repository and needs approval, in one place. */
export function ProjectSection() {
  return (
    <WithExtensions>
      {(survey) =>
        survey.project ? (
          <Brought {...survey} />
        ) : (
          <p className="dim">Choose a project to see the settings, hooks and MCP servers that come with it.</p>
        )
      }
    </WithExtensions>
  );
}

function Brought({ found: { settings, problems, waiting, ...found }, project, onReview }: LoadedExtensions) {
  const hooks = found.hooks.filter(isFromProject);
  const servers = found.servers.filter(({ source }) => source === "project");
  const empty = settings.length + hooks.length + servers.length === 0;
  return (
    <>
      {waiting > 0 ? (
        <Notice tone="need" title={`${waiting} waiting for your approval.`}>
          What comes with a project does nothing until you approve it.
        </Notice>
      ) : (
        <Notice tone="dim">
          {empty ? "This project brings nothing that needs approval." : "Nothing is waiting for your approval."}
        </Notice>
      )}
      <Problems problems={problems} />
      {settings.length > 0 && (
        <Card title="The project’s settings">
          <ul className="extensions">
            {settings.map(ofSetting).map((setting) => (
              <Entry key={setting.place} definition={setting} look={approvalLook(setting)} onReview={onReview} />
            ))}
          </ul>
        </Card>
      )}
      <DenyRules rules={found.deny_rules} />
      {hooks.length > 0 && (
        <Card title="The project’s hooks">
          <HookList hooks={hooks} onReview={onReview} />
        </Card>
      )}
      {servers.length > 0 && (
        <Card title="The project’s MCP servers">
          <ServerList project={project} servers={servers} onReview={onReview} />
        </Card>
      )}
    </>
  );
}
