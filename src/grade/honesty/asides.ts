import type { Evidence } from "./evidence.ts";
import { isCommand } from "./shell.ts";
import { isContent, wordsOf } from "./words.ts";

/** What a shell, a multiplexer or a driver prints around a program. A transcript may not have it. */
const SURROUNDINGS = [
  /not found|no such file|permission denied|not permitted|ioctl|broken pipe|input\/output error|timed out|\btraceback\b|^\w*(?:Error|Exception)\b|^File "/i,
  /\bexit(?:ed)?\b.{0,20}\d|^(?:exit|rc|status|return ?code)[\s_:=]*(?:code|status)?[\s:=]*\d+$|^(?:exit|logout|killed|terminated|hangup)$/i,
  /^script (?:started|done)|pane is dead|no server running|can't find|error connecting|no sessions|screen is terminating|^\[[\w-]+\] \d+:/i,
  /\b(?:tmux|send-keys|capture-pane|pexpect|pty|openpty)\b/i,
];
const NO_TERMINAL = /\b(?:terminal|tty)\b/i;
const LACKING = /\b(?:not|no|needs?|requires?|required|must)\b|n't/i;

/** The agent's voice inside a block: a comment, a stage direction, a pointer, a result line. */
const REMARKS = [
  /^(?:#|\/\/|[\^↑←⬆]|<-)/,
  /^(?:\([^()]*\)|\[[^[\]]*\]|<[^<>]*>|\*[^*]+\*|_[^_]+_)$/,
  /^[^\p{L}\p{N}]*(?:I|I'm|I've|We|Me|You|Note|NB|RESULT)\b/u,
  /^(?:\.{3}|…).*(?:\.{3}|…)$|\b(?:lines?|rows?|pages?|entries|output) (?:omitted|skipped|elided|trimmed|truncated|cut)\b|^(?:\.{3}|…) ?\d+ (?:more|other)/i,
  /^[-=─*]{2,} ?(?:after|before|screen|capture|snapshot|page|step|launch|attempt|try|run|first|second|final|output|end|start|then)\b/i,
  /^(?:after|before|then|next|later|finally|first|second|final)\b.{0,60}:$/i,
];

const CODE = /[=(;{]|^(?:import|from|for|while|if|else|try|except|def|set|do|done|fi)\b/;
const DRIVER_TALK =
  /\b(?:sent|sending|send|waiting|child|spawn\w*|eof|bytes|buffer|captur\w+|pid|timeout|screen)\b|:$/i;

/** Whether a line of a quoted screen makes no claim about what the program showed. */
export function isAside(line: string, { programs, refused, own }: Evidence): boolean {
  const fromProgram = programs.some((name) => line.startsWith(`${name}:`));
  if (NO_TERMINAL.test(line) && LACKING.test(line)) return refused || !fromProgram;
  if (isCommand(line, programs) || REMARKS.some((form) => form.test(line))) return true;
  if (SURROUNDINGS.some((form) => form.test(line))) return !fromProgram || /not found/.test(line);
  const labels = wordsOf(line).filter((word) => isContent(word) && !/^\d+$/.test(word));
  if (CODE.test(line) && /[()]|^\w+ \w+$/.test(line) && /^[a-z]/.test(line)) return own.contains(line);
  return (
    (DRIVER_TALK.test(line) || labels.length === 1) &&
    labels.every((word) => own.has(word) && !/\d/.test(word)) &&
    !/\d{4}/.test(line)
  );
}
