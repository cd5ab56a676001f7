import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..", "..");
const suffix = process.platform === "win32" ? ".exe" : "";

export const belayProgram = join(root, "build", "bin", `belay${suffix}`);
export const modelProgram = join(root, "build", "cache", `scripted-model${suffix}`);

export default function buildScriptedModel() {
  if (!existsSync(belayProgram)) throw new Error(`${belayProgram} is missing. Run the tests with: go run ./build test`);
  execFileSync("go", ["build", "-o", modelProgram, "./internal/llm/llmtest/serve"], { cwd: root, stdio: "inherit" });
}
