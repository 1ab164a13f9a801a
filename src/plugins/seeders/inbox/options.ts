import { type Json, v } from "agency";

const NUDGE_FIELDS = ["count", "s", "project", "agent", "notes"];

const Name = v.pipe(
  v.string(),
  v.regex(/^\w[\w.-]*$/, "must be letters, digits, dots, dashes or underscores"),
);
const Text = v.pipe(v.string(), v.nonEmpty("must not be empty"));

const NoteSchema = v.strictObject({
  text: Text,
  asks: v.optional(v.array(Text), []),
  on: v.optional(Text),
  project: v.optional(Name),
  agent: v.optional(Name),
});

const NudgeSchema = v.pipe(
  v.string(),
  v.check(
    (nudge) => [...nudge.matchAll(/\{(\w+)\}/g)].every(([, field = ""]) => NUDGE_FIELDS.includes(field)),
    `has an unknown field. Choose from: ${NUDGE_FIELDS.map((field) => `{${field}}`).join(", ")}`,
  ),
);

const RealSchema = v.strictObject({
  executable: Text,
  url: v.pipe(
    v.string(),
    v.check((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""), "must be an http or https URL"),
  ),
  body: v.optional(v.record(v.string(), v.unknown()) as v.GenericSchema<Record<string, Json>>),
  env: v.optional(v.record(v.string(), v.string()), {}),
  token_env: v.optional(Text),
});

export const InboxOptionsSchema = v.pipe(
  v.strictObject({
    project: Name,
    agent: Name,
    notes: v.array(NoteSchema),
    nudge: v.optional(NudgeSchema),
    reply: v.optional(v.picklist(["flag-or-positional", "flag-only"])),
    termchart: v.optional(RealSchema),
  }),
  v.check(
    ({ reply, termchart }) => !(reply && termchart),
    "reply cannot change a real termchart's flags. Remove reply or termchart",
  ),
);

export type InboxOptions = v.InferOutput<typeof InboxOptionsSchema>;
export type NoteOptions = v.InferOutput<typeof NoteSchema>;
export type RealOptions = v.InferOutput<typeof RealSchema>;
