import { rowsShowing } from "./picture.ts";
import type { Reel } from "./reel.ts";

/** The last frame that shows anything: vim and less leave a blank screen when they end. */
export async function lastShowing(reel: Reel): Promise<number> {
  let found = reel.frames.length - 1;
  await reel.scan((rows, _, index) => {
    if (rows.some(Boolean)) found = index;
  });
  return found;
}

/**
 * Where this text is first on screen at or after `since` seconds, or -1. A screen is drawn over
 * several frames, so it is the last one to keep the text before more keys are typed.
 */
export async function frameShowing(reel: Reel, text: string, since = 0): Promise<number> {
  let found = -1;
  await reel.scan((rows, { seconds, keys }, index) => {
    const wanted = found < 0 ? seconds >= since : index === found + 1 && !keys;
    if (wanted && rowsShowing(rows, text).length > 0) found = index;
  });
  return found;
}
