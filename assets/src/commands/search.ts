import type { Command } from "./registry";

/** Gathers commands by group, with the groups named in front and the others in the order that they were offered. */
export function byGroup(commands: Command[], first: string[]): Map<string, Command[]> {
  const groups = Map.groupBy(commands, ({ group }) => group);
  return new Map([...first.filter((group) => groups.has(group)), ...groups.keys()].map((group) => [group, groups.get(group) ?? []]));
}

/** The commands that have every word, best first. Equals keep their order. */
export function findCommands(commands: Command[], text: string): Command[] {
  const words = text.toLowerCase().split(/\s+/).filter((word) => word !== "");
  const scored = commands.map((command) => ({ command, cost: words.reduce((sum, word) => sum + cost(command, word), 0) }));
  return scored.filter(({ cost }) => cost < Infinity).sort((a, b) => a.cost - b.cost).map(({ command }) => command);
}

function cost({ label, group }: Command, word: string): number {
  const text = label.toLowerCase();
  if (text.startsWith(word)) return 0;
  const parts = text.split(/[\s_.…]+/);
  if (parts.includes(word)) return 1;
  if (parts.some((part) => part.startsWith(word))) return 2;
  if (text.includes(word)) return 3;
  return group.toLowerCase().includes(word) ? 4 : Infinity;
}
