import { afterAll, expect, test } from "bun:test";
import { startViewer } from "../../../../src/plugins/seeders/inbox/viewer.ts";

const [viewer, other] = [startViewer(), startViewer()];
afterAll(() => Promise.all([viewer.stop(), other.stop()]));

const note = JSON.stringify({ project: "harbor", agent: "elm", text: "Hello" });

async function post(secret: string, body: string, path = "/inbox") {
  const headers = { authorization: `Bearer ${secret}` };
  return (await fetch(viewer.url + path, { method: "POST", headers, body, proxy: false })).status;
}

test("takes a note with its own secret, and no other", async () => {
  expect(await post(viewer.secret, note)).toBe(200);
  expect(await post(other.secret, note)).toBe(401);
  expect(await post("", note)).toBe(401);
});

test("answers a malformed request with its status", async () => {
  expect(await post(viewer.secret, "{")).toBe(400);
  expect(await post(viewer.secret, "{}")).toBe(400);
  expect(await post(viewer.secret, note, "/outbox")).toBe(404);
});
