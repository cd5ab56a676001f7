import { useMutation, useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { installedAgentsQuery } from "../../api/models";
import { showSettings } from "../../api/queries";
import type { InstalledAgent } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { ErrorNotice, Notice } from "../../ui/Notice";
import "./welcome.css";

/** The outside agents on this computer, any of which can become the default. */
export function AgentOffers({ onChosen }: { onChosen: () => void }) {
  const { data: agents = [] } = useQuery(installedAgentsQuery);
  if (agents.length === 0) return null;
  return (
    <Card title="Use an agent that you have">
      <small>It works through its own login, so Belay needs no API key.</small>
      {agents.map((agent) => (
        <AgentOffer key={agent.name} agent={agent} onChosen={onChosen} />
      ))}
    </Card>
  );
}

function AgentOffer({ agent, onChosen }: { agent: InstalledAgent; onChosen: () => void }) {
  const choose = useMutation({
    async mutationFn() {
      await api.listModels({ name: agent.name }); // which starts it, and so shows a missing login now
      showSettings(await api.setDefaults({ model: agent.name }));
    },
    onSuccess: onChosen,
  });
  return (
    <section className="entry agent-offer" aria-label={agent.title}>
      <div className="row">
        <b className="grow">{agent.title}</b>
        {choose.isPending && <small role="status">Starting it. The first time can take a few minutes.</small>}
        <Button busy={choose.isPending} onClick={() => choose.mutate()}>
          Use {agent.title}
        </Button>
      </div>
      {agent.problem && <Notice tone="need">{agent.problem}</Notice>}
      {agent.warning && <Notice tone="dim">{agent.warning}</Notice>}
      <ErrorNotice error={choose.error} />
    </section>
  );
}
