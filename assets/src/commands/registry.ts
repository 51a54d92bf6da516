/** Something that the user can ask for by name. */
export interface Command {
  /** The heading that it is listed under, such as "Data". */
  group: string;
  label: string;
  /** For show alone, as "Mod+Shift+F", where Mod is Ctrl or ⌘. Whoever offers the command listens for its keys. */
  keys?: string;
  /** Without it, the keys are only listed among the shortcuts. */
  run?: () => void;
}

const sources: (() => Command[])[] = [];

/** `source` is asked each time that the palette or the shortcut list opens. It leaves out `run` where a command does not apply. */
export function offerCommands(source: () => Command[]): void {
  sources.push(source);
}

export function offeredCommands(): Command[] {
  return sources.flatMap((source) => source());
}
