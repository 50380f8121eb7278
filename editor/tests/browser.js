// The editor as a user meets it. One browser serves all tests, and each has a server of its own.

import { after, before, test } from "node:test";
import assert from "node:assert/strict";
import asking from "./asking.js";
import drawing from "./drawing.js";
import files from "./files.js";
import { Editor, launch } from "./harness.js";
import playing from "./playing.js";

let [browser, context] = [];
before(async () => {
  browser = await launch();
  context = await browser.newContext({ viewport: { width: 1000, height: 640 }, reducedMotion: "reduce" });
});
after(() => browser.close());

for (const [name, body] of Object.entries({ ...drawing, ...playing, ...asking, ...files })) {
  test(name, async () => {
    const editor = new Editor(await context.newPage());
    try {
      await body(editor);
      assert.deepEqual(editor.errors, []);
    } finally {
      await Promise.all(context.pages().map((page) => page.close()));
      await editor.close();
    }
  });
}
