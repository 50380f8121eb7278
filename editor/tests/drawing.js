import assert from "node:assert/strict";
import { example } from "./harness.js";

export default {
  async "a net is drawn with the pointer, saved, and reopened as it was"(editor) {
    await editor.open("new.pnml");
    await editor.keys("p");
    for (const y of [120, 220, 320, 420]) await editor.click([150, y]);
    await editor.keys("t");
    await editor.click([350, 270]);
    for (const [tool, place] of [
      ["a", "p1"],
      ["r", "p2"],
      ["i", "p3"],
    ]) {
      await editor.keys(tool);
      await editor.drag(place, "t1");
    }
    await editor.keys("x");
    await editor.click("p4");
    await editor.click("t1");
    await editor.keys("a");
    await editor.drag("t1", [550, 270]);
    await editor.keys("Escape");
    await editor.drag([450, 272], [450, 152]);
    await editor.field("Weight").fill("2");
    await editor.click("p1");
    await editor.keys("+", "+");
    await editor.field("Capacity").fill("5");
    await editor.click("t1", { clickCount: 2 });
    await editor.field("New name").fill("go");
    await editor.keys("Enter");
    await editor.page.getByText("Time and rate").click();
    await editor.field("Firing").fill("2000");
    await editor.page.getByText("Guard and action").click();
    await editor.field("Guard").fill("n < 3");
    await editor.page.locator(".node.faulty").waitFor();
    await editor.field("The net's variables").fill("n = 0");
    await editor.page.locator("#problem").waitFor({ state: "hidden" });
    await editor.save();

    const meaning = editor.meaning("new.pnml");
    for (const line of ["capacity p1(5)", "go: p1, ?p2, !p3, ~p4 -> (0, 2000, 1) p5(2) when n < 3", "<p1(2)>"]) {
      assert.ok(meaning.includes(line), meaning);
    }
    const before = await editor.picture();
    assert.ok(before.includes("Q450,100"), "the arc is bent");
    await editor.stop();
    await editor.open("new.pnml");
    assert.deepEqual(await editor.picture(), before);
  },

  async "a net is drawn, played and asked about with the keyboard alone"(editor) {
    await editor.open("keys.pnml");
    await editor.keys("p", "Enter", "Escape", "+", "n", "n", "Enter");
    await editor.page.keyboard.type("done\n");
    await editor.keys(
      "Escape",
      "j",
      "j",
      "k",
      "k",
      "ArrowRight",
      "Escape",
      "/",
      "t",
      "Enter",
      "/",
      "p",
      "1",
      "Shift+Enter",
      "c",
      "ArrowUp",
    );
    assert.equal(await editor.count(".handle"), 1, "the new arc is bent");
    await editor.save();
    assert.match(editor.meaning("keys.pnml"), /t1: p1 -> p1, done\n\n<p1>/);
    await editor.keys("2", "ArrowRight", "ArrowRight");
    await editor.sees("After 2 steps");
    await editor.keys("3");
    while (await editor.page.evaluate(() => document.activeElement.value !== "bounds")) await editor.keys("Tab");
    await editor.keys("Enter");
    await editor.sees("Unbounded: done");
  },

  async "a selection is moved, copied and deleted, and all of it is undone and redone"(editor) {
    await editor.open("net.pnml", example("locks.pnml"));
    const history = [await editor.picture()];
    const [idle, take] = [await editor.point("a_idle"), await editor.point("a_take_disk")];
    await editor.drag([idle[0] - 20, idle[1] + 40], [take[0] + 20, take[1] - 10]);
    assert.deepEqual(await editor.names(".node.selected"), ["a_idle", "a_take_disk"]);
    await editor.drag("a_idle", [idle[0], idle[1] + 100]);
    assert.ok((await editor.point("a_take_disk"))[1] > take[1] + 90);
    history.push(await editor.picture());
    await editor.keys("Control+c", "Control+v");
    assert.deepEqual(
      [await editor.names(".node.selected"), await editor.count(".arc")],
      [["a_idle2", "a_take_disk2"], 21],
    );
    history.push(await editor.picture());
    await editor.click("disk");
    await editor.keys("Delete");
    assert.equal(await editor.count(".arc"), 17);
    history.push(await editor.picture());
    await editor.keys("l");
    await editor.page.waitForFunction(() => !document.querySelector('.shape[cx="560"][cy="250"]'));
    history.push(await editor.picture());
    assert.equal(new Set(history).size, 5);
    for (const earlier of history.toReversed().slice(1)) {
      await editor.keys("Control+z");
      assert.equal(await editor.picture(), earlier);
    }
    await editor.sees(/^Saved$/);
    for (const later of [...history.slice(1), history[4]]) {
      await editor.keys("Control+Shift+z");
      assert.equal(await editor.picture(), later);
    }
  },

  async "an example is panned, zoomed and searched"(editor) {
    await editor.open();
    await editor.page.getByText("Failing disks").click();
    const [x, y] = await editor.point("hidden");
    await editor.keys("h");
    await editor.drag([100, 100], [400, 130]);
    assert.deepEqual(await editor.point("hidden"), [x + 300, y + 30]);
    await editor.keys("0", "Control+=");
    await editor.sees("125%");
    await editor.page.mouse.wheel(3000, 0);
    await editor.page.waitForFunction(() => document.querySelector(".node").getBoundingClientRect().x < -500);
    await editor.field("Find by name").fill("REB");
    await editor.keys("Enter");
    assert.deepEqual(await editor.names(".node.selected"), ["rebuild"]);
    assert.ok((await editor.point("rebuild"))[0] > 0);
  },

  async "a rate follows the place that it names, and a bad value is turned away"(editor) {
    await editor.open("net.pn", "t: q -> r rate 2 * #q");
    await editor.click("q");
    await editor.field("Name").fill("r");
    await editor.sees("Another node has this name");
    await editor.field("Name").fill("the queue");
    await editor.field("Tokens").fill("-1");
    await editor.sees("Give a whole number");
    await editor.save();
    assert.match(editor.read("net.pn"), /t: "the queue" -> r rate 2 \* #"the queue"\n$/);
  },

  async "names stay text"(editor) {
    const name = "<img src=x onerror=alert(1)>&amp;";
    await editor.open("net.pn", `net "${name}"\n"<b>t": "${name}" -> __proto__\n<"${name}">`);
    await editor.click(name);
    assert.equal(await editor.field("Name").inputValue(), name);
    await editor.button("Ask").click();
    await editor.button("Invariants").click();
    await editor.sees(`${name} + __proto__ = 1`);
    await editor.button("Play").click();
    await editor.button("<b>t").click();
    await editor.sees("After 1 step");
    assert.equal(await editor.count("img, b"), 0);
    const picture = await editor.download("Export SVG");
    const texts = await editor.page.evaluate((text) => {
      return [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("text")].map(
        (it) => it.textContent,
      );
    }, picture);
    assert.deepEqual(texts, [name, "__proto__", "<b>t"]);
  },
};
