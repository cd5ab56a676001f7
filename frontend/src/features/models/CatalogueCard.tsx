import { useMutation, useQueryClient } from "@tanstack/react-query";
import { api } from "../../api/client";
import type { Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { plural } from "../../ui/format";
import { ErrorNotice, Notice } from "../../ui/Notice";

export function CatalogueCard({ setup }: { setup: Setup }) {
  const queries = useQueryClient();
  const refresh = useMutation({ mutationFn: api.refreshCatalogue, onSuccess: () => void queries.invalidateQueries() });
  const button = (
    <Button aria-label="Refresh the catalogue" busy={refresh.isPending} onClick={() => refresh.mutate()}>
      {refresh.isPending ? "Downloading…" : "Refresh"}
    </Button>
  );
  return (
    <Card title="Catalogue" aside={button}>
      <small>
        Where a provider does not list a model’s window and price, Belay goes by public data from pi and models.dev, as
        of {setup.catalogue_date}. Refreshing downloads today’s from models.dev.
      </small>
      {refresh.data && <Notice tone="ok">Downloaded {plural(refresh.data.models, "model")}.</Notice>}
      <ErrorNotice error={refresh.error} />
    </Card>
  );
}
