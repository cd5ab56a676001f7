import { useMutation, useQuery } from "@tanstack/react-query";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import { extensionsQuery } from "../../api/extensions";
import type { PersonalChoice, PersonalRow } from "../../api/types";
import { Button } from "../../ui/Button";
import { ErrorNotice, Notice } from "../../ui/Notice";

export const agentNames: Record<PersonalRow["agent"], string> = { claude: "Claude Code", codex: "Codex" };

export function useChoosePersonal() {
  return useMutation({
    mutationFn: (choice: PersonalChoice) => api.choosePersonal(choice),
    onSuccess: () => {
      refresh(["extensions"]);
      refresh(["instructions"]);
    },
  });
}

/** Asks once whether the user's instructions for other agents may be sent. Work goes on without an answer. */
export function PersonalOffer({ project }: { project: string }) {
  const { data: found } = useQuery(extensionsQuery(project));
  const choose = useChoosePersonal();
  const offered = found?.personal.filter(({ state }) => state === "offered") ?? [];
  return (
    <>
      {offered.map(({ agent, files }) => {
        const answer = (use: boolean) => () => choose.mutate({ agents: [agent], use });
        const name = agentNames[agent];
        const actions = (
          <>
            <Button variant="quiet" aria-label={`Do not use the instructions for ${name}`} onClick={answer(false)}>
              Do not use
            </Button>
            <Button aria-label={`Use the instructions for ${name}`} onClick={answer(true)}>
              Use
            </Button>
          </>
        );
        return (
          <Notice key={agent} tone="dim" actions={actions}>
            Use your instructions for {name} in all projects? <code>{files[0]}</code>
            {files.length > 1 && ` and ${files.length - 1} more`} would go to the providers that you use in Belay.
          </Notice>
        );
      })}
      <ErrorNotice error={choose.error} />
    </>
  );
}
