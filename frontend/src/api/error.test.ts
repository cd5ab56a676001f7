import { expect, test } from "vitest";
import { withoutCommands } from "./error";

test.each([
  ['There is no session "a". `belay session list` shows the ones there are.', 'There is no session "a".'],
  ["Raise it. In a terminal: `belay model set gpt-5.1 --max-output TOKENS`. Then resume.", "Raise it. Then resume."],
  ["The check `belay prove` failed. Look at it.", "The check `belay prove` failed. Look at it."],
])("%s", (text, shown) => expect(withoutCommands(text)).toBe(shown));
