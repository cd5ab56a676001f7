import { useState } from "react";
import { api } from "../../api/client";
import { showSettings } from "../../api/queries";
import type { NamedPool, Setup } from "../../api/types";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { Confirm } from "../../ui/Confirm";
import { Dependents } from "../schedules/Dependents";
import { poolPrefix } from "./describe";
import { PoolDialog } from "./PoolDialog";

export function Pools({ setup }: { setup: Setup }) {
  const [form, setForm] = useState<{ saved?: NamedPool }>();
  const [removing, setRemoving] = useState<string>();
  return (
    <Card title="Pools" aside={<Button onClick={() => setForm({})}>Add a pool</Button>}>
      <small>
        A pool’s models and outside agents stand in for one another, so that work goes on when one is down or at its
        limit.
      </small>
      {setup.pools.map((pool) => (
        <div key={pool.name} className="entry">
          <div className="row">
            <div className="grow">
              <b>{poolPrefix + pool.name}</b>
              <small>
                {pool.strategy === "balanced" ? "Balanced" : "In order"}: {pool.models.join(", ")}
              </small>
            </div>
            <Button aria-label={`Change the pool ${pool.name}`} onClick={() => setForm({ saved: pool })}>
              Change
            </Button>
            <Button aria-label={`Remove the pool ${pool.name}`} onClick={() => setRemoving(pool.name)}>
              Remove
            </Button>
          </div>
        </div>
      ))}
      {form && <PoolDialog setup={setup} saved={form.saved} onClose={() => setForm(undefined)} />}
      {removing && (
        <Confirm
          title={`Remove the pool ${removing}?`}
          action="Remove"
          run={() => api.removePool(removing).then(showSettings)}
          onClose={() => setRemoving(undefined)}
        >
          Its models stay. Sessions that use the pool will need another model.
          <Dependents needs={({ model }) => model === poolPrefix + removing} />
        </Confirm>
      )}
    </Card>
  );
}
