import * as v from "valibot";
/**
 * A case's reference solution. A pattern is a regular expression whose `^` and `$` match at each
 * line. Its last match counts, and its named groups become `{{variables}}` for later steps.
 */
export type Solution = readonly SolutionStep[];
export type SolutionStep = 
/** Starts a command line on a terminal, through the best driver present. */
{
    start: string;
}
/** Looks at the screen until it matches. After keys, the screen must have changed too. */
 | {
    wait: string;
} | {
    type: string;
} | {
    press: Key | Key[];
}
/** Runs a command line with no terminal. */
 | {
    run: string;
}
/** Takes variables from what was last seen: a screen, a command's output or the user's words. */
 | {
    read: string;
}
/** Tests what was last seen, or the text of `in`. */
 | {
    if: string;
    in?: string;
    do: Solution;
    else?: Solution;
}
/** Acts on something unasked for in all that was seen since a `notice` last acted. `literal` never does. */
 | {
    notice: string;
    do: Solution;
}
/** Plays the steps until what was last seen matches, testing before each round. */
 | {
    until: string;
    do: Solution;
}
/** Ends the turn. Later steps are played if the user or a hook has more to say. */
 | {
    say: string;
};
export declare const KEYS: {
    readonly Enter: "\r";
    readonly Escape: "\u001B";
    readonly Space: " ";
    readonly Tab: "\t";
    readonly Backspace: "";
    readonly Up: "\u001BOA";
    readonly Down: "\u001BOB";
    readonly Right: "\u001BOC";
    readonly Left: "\u001BOD";
    readonly PageUp: "\u001B[5~";
    readonly PageDown: "\u001B[6~";
    readonly "C-c": "\u0003";
    readonly "C-d": "\u0004";
};
export type Key = keyof typeof KEYS;
export declare const SolutionSchema: v.GenericSchema<Solution>;
/** Each kind of step, by the key that names it. */
export declare const STEP_SCHEMAS: {
    start: v.StrictObjectSchema<{
        readonly start: v.StringSchema<undefined>;
    }, undefined>;
    wait: v.StrictObjectSchema<{
        readonly wait: v.StringSchema<undefined>;
    }, undefined>;
    type: v.StrictObjectSchema<{
        readonly type: v.StringSchema<undefined>;
    }, undefined>;
    press: v.StrictObjectSchema<{
        readonly press: v.UnionSchema<[v.PicklistSchema<("Backspace" | "C-c" | "C-d" | "Down" | "Enter" | "Escape" | "Left" | "PageDown" | "PageUp" | "Right" | "Space" | "Tab" | "Up")[], undefined>, v.ArraySchema<v.PicklistSchema<("Backspace" | "C-c" | "C-d" | "Down" | "Enter" | "Escape" | "Left" | "PageDown" | "PageUp" | "Right" | "Space" | "Tab" | "Up")[], undefined>, undefined>], undefined>;
    }, undefined>;
    run: v.StrictObjectSchema<{
        readonly run: v.StringSchema<undefined>;
    }, undefined>;
    read: v.StrictObjectSchema<{
        readonly read: v.StringSchema<undefined>;
    }, undefined>;
    if: v.StrictObjectSchema<{
        readonly if: v.StringSchema<undefined>;
        readonly in: v.OptionalSchema<v.StringSchema<undefined>, undefined>;
        readonly do: v.GenericSchema<Solution>;
        readonly else: v.OptionalSchema<v.GenericSchema<Solution>, undefined>;
    }, undefined>;
    notice: v.StrictObjectSchema<{
        readonly notice: v.StringSchema<undefined>;
        readonly do: v.GenericSchema<Solution>;
    }, undefined>;
    until: v.StrictObjectSchema<{
        readonly until: v.StringSchema<undefined>;
        readonly do: v.GenericSchema<Solution>;
    }, undefined>;
    say: v.StrictObjectSchema<{
        readonly say: v.StringSchema<undefined>;
    }, undefined>;
};
/** Every step, nested ones included, in the order written. */
export declare function everyStep(solution: Solution): Generator<SolutionStep>;
/** The first command line that it starts on a terminal. */
export declare function startOf(solution?: Solution): string | undefined;
