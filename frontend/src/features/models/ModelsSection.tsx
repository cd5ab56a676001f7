import { WithSettings } from "../../ui/WithSettings";
import { CatalogueCard } from "./CatalogueCard";
import { CeilingCard } from "./CeilingCard";
import { DefaultModel } from "./DefaultModel";
import { ExaminerCard } from "./ExaminerCard";
import { HealthCard } from "./HealthCard";
import { Overrides } from "./Overrides";
import { Pools } from "./Pools";
import { Providers } from "./Providers";
import { RouterCard } from "./RouterCard";
import { SuggestionsCard } from "./SuggestionsCard";
import "./models.css";

export function ModelsSection() {
  return (
    <WithSettings>
      {(setup) => (
        <>
          <Providers setup={setup} />
          <DefaultModel setup={setup} />
          {(setup.has_provider || setup.pools.length > 0) && <HealthCard />}
          <Pools setup={setup} />
          {setup.has_provider && (
            <>
              <CatalogueCard setup={setup} />
              <Overrides setup={setup} />
              <CeilingCard setup={setup} />
              <ExaminerCard setup={setup} />
              <RouterCard setup={setup} />
              <SuggestionsCard setup={setup} />
            </>
          )}
        </>
      )}
    </WithSettings>
  );
}
