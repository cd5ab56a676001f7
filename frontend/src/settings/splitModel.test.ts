import { expect, test } from "vitest";
import { splitModel } from "./splitModel";

const setup = { model: "ollama:a", providers: ["openai", "ollama"].map((name) => ({ name, base_url: "" })) };

test("only a provider's name counts as a prefix", () => {
  expect(splitModel("openai:gpt", setup)).toEqual({ name: "openai", model: "gpt" });
  expect(splitModel("qwen:7b", setup)).toEqual({ name: "ollama", model: "qwen:7b" });
});
