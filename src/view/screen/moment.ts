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

/** The last frame to show this text as it first appeared, at or after `since` seconds. -1 if none does. */
export async function frameShowing(reel: Reel, text: string, since = 0): Promise<number> {
  let found = -1;
  await reel.scan((rows, { seconds }, index) => {
    const wanted = found < 0 ? seconds >= since : seconds === reel.frames[found]?.seconds;
    if (wanted && rowsShowing(rows, text).length > 0) found = index;
  });
  return found;
}
