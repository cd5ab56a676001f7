import { CircleAlert } from "lucide-react";
import type { Skill } from "../../api/types";
import { Card } from "../../ui/Card";
import { type Look, Mark } from "../../ui/status";
import { sources } from "./definitions";
import { inUse } from "./looks";
import { WithExtensions } from "./WithExtensions";

const notUsed: Look = { word: "Not used", tone: "need", icon: CircleAlert };

export function SkillsSection() {
  return (
    <WithExtensions>
      {({ found: { skills } }) => (
        <Card title="Skills">
          <small>
            Instructions that the agent loads when it needs them. Yours go in <code>~/.belay/skills/NAME/SKILL.md</code>
            . Belay also looks under <code>.agents</code>, <code>.claude</code> and <code>.codex</code>, in your home
            and in the project. Claude Code’s commands and plugins, and Codex’s prompts, are here too.
          </small>
          {skills.length > 0 ? (
            <ul className="extensions">
              {skills.map((skill) => (
                <SkillEntry key={skill.file ?? skill.dir} skill={skill} />
              ))}
            </ul>
          ) : (
            <p className="dim">No skills were found.</p>
          )}
        </Card>
      )}
    </WithExtensions>
  );
}

function usage({ name, user_only, model_only }: Skill): string {
  if (model_only) return user_only ? "Its front matter lets nobody use it." : "Only the agent can use it.";
  return user_only ? `Only you can use it, by sending /${name}.` : `The agent can use it, or you can send /${name}.`;
}

function SkillEntry({ skill }: { skill: Skill }) {
  const { name, description, problem, project, dir, file, plugin_dir } = skill;
  return (
    <li className="entry extension">
      <div className="row">
        <h3 className="grow">{name}</h3>
        <Mark look={problem ? notUsed : inUse} />
      </div>
      {description && <p>{description}</p>}
      {problem ? <p className="extension-problem need">{problem}</p> : <small>{usage(skill)}</small>}
      <small>
        {plugin_dir ? "From a plugin" : sources[project ? "project" : "user"]} · <code>{file ?? dir}</code>
      </small>
    </li>
  );
}
