import assert from "node:assert/strict";
import { example } from "./harness.js";

export default {
  async "enabled transitions stand out and fire, and a step is taken back"(editor) {
    await editor.open("net.pnml", example("locks.pnml"));
    await editor.button("Play").click();
    await editor.button("a_take_disk").waitFor();
    assert.deepEqual(await editor.names(".node.enabled"), ["a_take_disk", "b_take_tape"]);
    for (const transition of ["a_release", "a_take_disk", "b_take_tape"]) await editor.click(transition);
    await editor.sees("Deadlock: no transition");
    assert.deepEqual(await editor.names(".node:has(.token)"), ["a_has_disk", "b_has_tape"]);
    await editor.button("Step back").click();
    await editor.sees("After 1 step");
    assert.deepEqual(await editor.names(".node.enabled"), ["a_take_tape", "b_take_tape"]);
    await editor.button("Draw").click();
    assert.deepEqual(await editor.names(".node:has(.token)"), ["a_idle", "b_idle", "disk", "tape"]);
  },

  async "transitions on top of each other can both be fired"(editor) {
    const node = (kind, id, x) => `<${kind} id="${id}"><graphics><position x="${x}" y="50"/></graphics></${kind}>`;
    const nodes = node("transition", "under", 50) + node("transition", "over", 50) + node("place", "p", 150);
    await editor.open("net.pnml", `<pnml><net id="n">${nodes}<arc source="under" target="p"/></net></pnml>`);
    await editor.button("Play").click();
    await editor.button("over").waitFor();
    await editor.click("over");
    await editor.page.locator("dialog").getByText("under").click();
    await editor.node("p").locator(".token").waitFor();
  },

  async "a run goes on by itself, and heeds guards"(editor) {
    await editor.open("net.pn", "var n = 0\ntick: -> out when n < 6 do { n := n + 1 }");
    await editor.button("Play").click();
    await editor.field("Speed").fill("8");
    await editor.button("Run or pause").click();
    await editor.sees("Deadlock: no transition");
    assert.equal(await editor.node("out").locator(".count").textContent(), "6");
    assert.equal(await editor.page.locator("#values").textContent(), "n6");
  },

  async "a net with loops is played, is not edited, and follows its file"(editor) {
    const ring = (size) =>
      `for n = ${size} { array p(n)\nfor i = 0 to n - 1 { :t[i]: p[i] -> p[(i + 1) % n] }\n<p[0]> }`;
    await editor.open("ring.pn", ring(2));
    await editor.button("t0").click();
    await editor.button("t1").waitFor();
    await editor.keys("1", "Control+a", "Delete");
    assert.equal(await editor.count(".node"), 4);
    editor.write("ring.pn", "for n = {");
    await editor.sees("ring.pn cannot be read");
    editor.write("ring.pn", ring(3));
    await editor.node("t2").waitFor();
    assert.equal(await editor.count(".banner"), 0);
    await editor.button("Edit a plain copy").click();
    await editor.sees("ring-copy");
    await editor.keys("Control+a", "Delete");
    assert.equal(await editor.count(".node"), 0);
  },

  async "a coloured net is shown folded, and fired with a binding"(editor) {
    await editor.open("net.pnml", example("printers.pnml"));
    await editor.page.locator(".node.enabled").first().waitFor();
    const [[transition], before] = [
      await editor.names(".node.enabled"),
      await editor.page.locator("#nodes").textContent(),
    ];
    await editor.click(transition);
    await editor.page.locator("dialog .rows button").last().click();
    await editor.sees("After 1 step");
    assert.notEqual(await editor.page.locator("#nodes").textContent(), before);
    const size = await editor.count(".node");
    editor.write("net.pnml", example("printers.pnml").replace("<transition ", '<transition id="extra"/><transition '));
    await editor.node("extra").waitFor();
    assert.equal(await editor.count(".node"), size + 1);
  },
};
