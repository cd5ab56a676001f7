/** A part of a Markdown text that means the same by itself. */
export interface Block {
  text: string;
  /** The code, if the block is a fence that has yet to close. */
  unclosed?: string;
}

const opening = /^(\s*)(`{3,}(?!.*`)|~{3,})/;
const listItem = /^([-+*]|\d+[.)])(\s|$)/;

/**
 * Cuts Markdown where nothing that follows can change what came before, so that a stream parses only its last block.
 * A list of more than maxLines is cut between items too, which changes its spacing a little.
 */
export function blocksOf(markdown: string, maxLines = Number.POSITIVE_INFINITY): Block[] {
  const blocks: string[][] = [];
  let fence: { marks: string; indent: number } | undefined;
  let [afterBreak, inList] = [true, false];
  for (const line of markdown.split("\n")) {
    // An indented fence is in a list item, and ends with it.
    if (fence?.indent && inList && /^\S/.test(line)) fence = undefined;
    if (fence) {
      if (closes(line, fence)) fence = undefined;
      afterBreak = false;
    } else {
      const [, indent, marks] = opening.exec(line) ?? [];
      const long = (blocks.at(-1)?.length ?? 0) >= maxLines;
      const begins = indent === "" || (inList && listItem.test(line) ? long : afterBreak && /^\S/.test(line));
      if (begins || blocks.length === 0) {
        blocks.push([]);
        inList = false;
      }
      inList ||= listItem.test(line.trimStart());
      if (marks) fence = { marks, indent: indent?.length ?? 0 };
      afterBreak = line.trim() === "";
    }
    blocks.at(-1)?.push(line);
  }
  return blocks.map((lines) => ({
    text: lines.join("\n"),
    ...(fence?.indent === 0 && lines === blocks.at(-1) && { unclosed: lines.slice(1).join("\n") }),
  }));
}

function closes(line: string, { marks, indent }: { marks: string; indent: number }): boolean {
  const [, space = "", found = ""] = /^(\s*)(`+|~+)\s*$/.exec(line) ?? [];
  return found.startsWith(marks) && space.length < indent + 4;
}

/** Links and footnotes that are defined apart from their use tie a text's blocks together. */
export const hasDefinitions = (markdown: string) => /^ {0,3}\[[^\]\n]+\]:/m.test(markdown);
