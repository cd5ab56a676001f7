import { expect, test } from "vitest";
import { hrefOf, parseRoute, type Route } from "./route";

test.each<Route>([
  { screen: "new", folder: "/tmp/a b/#?&é" },
  { screen: "settings" },
  { screen: "settings", section: "diagnostics" },
  { screen: "settings", project: "/tmp/a b/#?&é" },
  { screen: "settings", section: "hooks", project: "C:\\code" },
  { screen: "backlog", project: "/tmp/a b/#?&é" },
  { screen: "attempts", id: "s1" },
  { screen: "session", id: "s1", tab: "activity" },
  { screen: "session", id: "s1", tab: "activity", at: 42 },
])("the $screen route survives the address bar", (route) => {
  expect(parseRoute(hrefOf(route))).toEqual(route);
});

test("an unknown address opens the new-goal form", () => {
  expect(parseRoute("#/nowhere").screen).toBe("new");
});
