import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { Setup } from "../../api/types";
import { fakeBackend, show } from "../../ui/testing";
import { RulesOffer } from "./RulesOffer";
import { useOfferedRules } from "./useOfferedRules";

function Form() {
  const rules = useOfferedRules({ no_sandbox: "There is none." } as Setup, "auto", "/greeter", ["npm test"]);
  return (
    <>
      <RulesOffer {...rules} />
      <output>{rules.chosen.join()}</output>
    </>
  );
}

test("with no sandbox, no offered rule applies until it is ticked", async () => {
  fakeBackend({ "POST /folder/rules": () => ({ rules: ["shell(npm *)", "shell(node *)"] }) });
  show(<Form />);
  const npm = await screen.findByRole("checkbox", { name: "shell(npm *)" });
  expect(screen.getByRole("status")).toBeEmptyDOMElement();
  await userEvent.click(screen.getByRole("checkbox", { name: /^All of/ }));
  await userEvent.click(npm);
  expect(screen.getByRole("status")).toHaveTextContent(/^shell\(node \*\)$/);
});
