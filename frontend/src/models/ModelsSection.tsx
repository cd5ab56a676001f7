import { WithSettings } from "../settings/WithSettings";
import { DefaultModel } from "./DefaultModel";
import { HealthCard } from "./HealthCard";
import { Overrides } from "./Overrides";
import { Pools } from "./Pools";
import { Providers } from "./Providers";
import { RouterCard } from "./RouterCard";
import "./models.css";

export function ModelsSection() {
  return (
    <WithSettings>
      {(setup) => (
        <>
          <Providers setup={setup} />
          {setup.has_provider && (
            <>
              <DefaultModel setup={setup} />
              <HealthCard />
              <Pools setup={setup} />
              <Overrides setup={setup} />
              <RouterCard setup={setup} />
            </>
          )}
        </>
      )}
    </WithSettings>
  );
}
