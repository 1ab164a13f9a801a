import type { Scope } from "./log.ts";

export const PASSIVE_NUDGE =
  "📬 {count} console message{s} from the human — run: termchart inbox --project {project} --agent {agent}";

/** Fills in each `{field}` that it has a value for. A value is never read for fields itself. */
export function fillFields(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{(\w+)\}/g, (field, name) =>
    Object.hasOwn(values, name) ? `${values[name]}` : field,
  );
}

export function wordNudge(template: string, scope: Scope, unread: readonly { text: string }[]): string {
  return fillFields(template.trimEnd(), {
    project: scope.project,
    agent: scope.agent,
    count: String(unread.length),
    s: unread.length === 1 ? "" : "s",
    notes: unread.map(({ text }) => text.trimEnd()).join("\n"),
  });
}

/** Whether the nudge is the notes themselves, and no mere pointer to them. */
export function isInline(template: string): boolean {
  return template.includes("{notes}");
}
