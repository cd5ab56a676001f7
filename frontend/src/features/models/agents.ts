import type { Setup } from "../../api/types";
import { poolPrefix } from "./describe";

/** Splits acp:NAME[:MODEL], if it names an outside agent that Belay knows. */
export function agentChoice({ agents }: Setup, choice: string) {
  const agent = agents.find(({ name }) => choice === name || choice.startsWith(`${name}:`))?.name;
  return agent ? { agent, model: choice.slice(agent.length + 1) } : undefined;
}

/** Whether a choice is an outside agent, or a pool that has one. */
export function usesAgents(setup: Setup, choice: string) {
  const pool = setup.pools.find(({ name }) => choice === name || choice === poolPrefix + name);
  return (pool?.models ?? [choice]).some((member) => agentChoice(setup, member));
}

export const heldToRules = "It is held to your mode and rules, or it does not start.";

/** The caution for a field in which an outside agent is chosen. */
export const agentHint = (setup: Setup, choice: string) =>
  agentChoice(setup, choice) && `An outside agent. ${heldToRules}`;
