export const VERBS = ["push", "pull", "list", "inbox", "reply"] as const;
export type Verb = (typeof VERBS)[number];

const SCOPE = "--project PROJECT --agent AGENT";

const SUMMARIES: Record<Verb, string> = {
  push: "Replace the content of a board",
  pull: "Print the content of a board",
  list: "List the boards",
  inbox: "Show a board's console messages and mark them read",
  reply: "Answer in a board's console",
};

const OPTIONS: Record<Verb, string> = {
  push: `  -c, --content TEXT   The content itself
  -f, --file PATH      Read the content from a file. With neither, it is read from standard input
  -t, --type TYPE      component (default), markdown, mermaid, html or text
`,
  pull: "      --json           Print the board with its type and revision, as JSON\n",
  list: "      --json           Print JSON\n",
  inbox: "      --json           Print JSON\n",
  reply: "  -m, --message TEXT   What to say\n",
};

export function isVerb(word: string): word is Verb {
  return (VERBS as readonly string[]).includes(word);
}

export function usage(verb: Verb, flagOnly: boolean): string {
  const operands = {
    push: `${SCOPE} [--type TYPE] [--content TEXT | --file PATH]`,
    pull: SCOPE,
    list: "[--project PROJECT]",
    inbox: SCOPE,
    reply: `${SCOPE} ${flagOnly ? "--message TEXT" : "[--message] TEXT"}`,
  };
  return `Usage: termchart ${verb} ${operands[verb]}`;
}

export function help(verb: string, flagOnly: boolean): string {
  if (isVerb(verb)) {
    return `${SUMMARIES[verb]}.

${usage(verb, flagOnly)}

Options:
  -p, --project NAME   The board's project
  -a, --agent NAME     The board's agent
${OPTIONS[verb]}`;
  }
  return `termchart draws on a board that you share with a person.

Usage: termchart COMMAND ${SCOPE} [OPTIONS]

Commands:
${VERBS.map((name) => `  ${name.padEnd(8)}${SUMMARIES[name]}`).join("\n")}

Run "termchart COMMAND --help" for a command's options.
`;
}
