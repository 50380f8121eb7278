import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT, example } from "./harness.js";

const WILD = join(process.env.PLACET_CORPUS ?? join(ROOT, "../shared/corpus"), "wild");

/** Adds a place, and waits until the server has that. */
async function scribble(editor) {
  const kept = editor.page.waitForResponse(/api\/keep/);
  await editor.click([600, 560], { clickCount: 2 });
  await kept;
}

async function upload(editor, name, contents) {
  const picker = editor.page.waitForEvent("filechooser");
  await editor.keys("Control+o");
  await (await picker).setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
}

const tests = {
  async "unsaved work survives a reload and a restart, and is then discarded"(editor) {
    await editor.open("net.pnml", example("locks.pnml"));
    await scribble(editor);
    await editor.visit();
    assert.equal(await editor.node("p1").count(), 1);
    await editor.stop();
    await editor.sees("Your work is kept");
    await editor.open("net.pnml");
    assert.equal(await editor.node("p1").count(), 1);
    assert.equal(editor.read("net.pnml"), example("locks.pnml"));
    await editor.button("Discard it").click();
    await editor.node("p1").waitFor({ state: "detached" });
  },

  async "a change that has not reached the server survives a reload too"(editor) {
    await editor.open();
    await editor.page.route(/api\/keep/, (route) => route.abort());
    await editor.keys("p", "Enter");
    await editor.visit();
    assert.equal(await editor.node("p1").count(), 1);
  },

  async "a second tab follows the first"(editor) {
    await editor.open();
    const other = await editor.page.context().newPage();
    await other.goto(editor.address);
    await other.waitForSelector("[data-ready]");
    await other.mouse.dblclick(600, 560);
    await editor.node("p1").waitFor();
  },

  async "a file that has changed on disk is overwritten only on request"(editor) {
    await editor.open("net.pnml", example("locks.pnml"));
    await scribble(editor);
    const theirs = example("locks.pnml").replaceAll("tape", "drum");
    editor.write("net.pnml", theirs);
    await editor.sees("has changed on disk, and you have unsaved changes");
    await editor.keys("Control+s");
    await editor.button("Cancel").click();
    assert.equal(editor.read("net.pnml"), theirs);
    await editor.keys("Control+s");
    await editor.button("Overwrite").click();
    await editor.sees(/^Saved$/);
    assert.match(editor.read("net.pnml"), /id="p1"/);
  },

  async "a format without drawings says so, and the net goes to PNML"(editor) {
    await editor.open("net.net", "# why\ntr t p -> q\n");
    await scribble(editor);
    await editor.keys("Control+s");
    await editor.sees("The drawing, for which");
    await editor.button("Save to a new file…").click();
    await editor.field("File name").fill("drawn");
    await editor.keys("Enter");
    await editor.sees(/^Saved$/);
    assert.equal(editor.read("net.net"), "# why\ntr t p -> q\n");
    assert.equal(await editor.download("Download PNML"), editor.read("drawn.pnml"));
  },

  async "a file that cannot be read shows the reader's message"(editor) {
    await editor.open("net.net", "pl p (1)\ntr t [1,2] p -> q\n");
    await editor.sees("line 2");
    await editor.button("Open without time").click();
    await editor.sees("Left out of the file's net: time");
    await upload(editor, "broken.pnml", "<pnml><net><place/></net></pnml>");
    await editor.sees("<place> has no id attribute");
  },
};

if (existsSync(WILD)) {
  tests["each readable file of the corpus opens, and saves to the same net"] = async (editor) => {
    await editor.open();
    let readable = 0;
    for (const name of readdirSync(WILD).filter((name) => !name.endsWith(".tsv"))) {
      editor.write(name, readFileSync(join(WILD, name)));
      const wanted = await Promise.resolve(name)
        .then(editor.throughPnml)
        .catch(() => null);
      await upload(editor, name, readFileSync(join(WILD, name)));
      if (wanted === null) {
        await editor.page.locator("dialog .fault").waitFor();
        await editor.keys("Escape");
        continue;
      }
      await editor.page.locator("#title", { hasText: name }).waitFor();
      if (await editor.page.locator("#read-only").isVisible()) {
        await editor.button("Edit a plain copy").click();
        await editor.sees("-copy");
      }
      await editor.keys("Control+Shift+s");
      await editor.field("File name").fill(`${++readable}.pnml`);
      await editor.save("Enter");
      assert.equal(editor.meaning(`${readable}.pnml`), wanted, name);
    }
    assert.ok(readable >= 25, `${readable} files`);
    console.log(`${readable} files of the corpus`);
  };
}

export default tests;
