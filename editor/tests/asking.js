import assert from "node:assert/strict";
import { example } from "./harness.js";

const figures = (editor) =>
  editor.page.$$eval(".figure", (all) => Object.fromEntries(all.map((it) => [it.dataset.of, it.textContent])));

async function ask(editor, question, answer) {
  await editor.button("Ask").click();
  await editor.button(question).click();
  await editor.sees(answer);
}

export default {
  async "a deadlock is stepped through, and goes stale with the net but not with the drawing"(editor) {
    await editor.open("net.pnml", example("locks.pnml"));
    await ask(editor, "Deadlock", "A deadlock can be reached");
    assert.deepEqual(await editor.names(".node.lit"), ["a_take_disk", "b_take_tape"]);
    await editor.button("Step through").click();
    await editor.keys("ArrowRight", "ArrowRight");
    await editor.sees("Deadlock: no transition");
    await editor.keys("3");
    await editor.click("disk");
    await editor.keys("ArrowDown");
    assert.equal(await editor.count(".stale"), 0);
    await editor.keys("+");
    assert.deepEqual([await editor.count(".stale"), await editor.count(".lit")], [1, 0]);
    await editor.button("Ask again").click();
    await editor.sees("No deadlock");
  },

  async "a formula is completed, its mistake is shown in place, and its loop is played"(editor) {
    await editor.open("net.pn", "go: start -> here\nout: here -> there\nhome: there -> here\n<start>");
    await editor.button("Ask").click();
    await editor.field("Formula").pressSequentially("F G ther");
    await editor.keys("Tab");
    await editor.field("Formula").pressSequentially(" && nowhere > 1");
    await editor.sees("The net has no place");
    assert.equal(await editor.page.locator("#formula-marks mark").textContent(), "nowhere");
    assert.equal(await editor.field("Formula").inputValue(), "F G there && nowhere > 1");
    await editor.field("Formula").fill("F G there");
    await editor.keys("Enter");
    await editor.button("Step through").click();
    await editor.sees("Repeats for ever");
    await editor.page.locator(".node.loop").first().waitFor();
    assert.deepEqual(await editor.names(".node.loop"), ["home", "out"]);
    await editor.keys(...Array(8).fill("ArrowRight"));
    await editor.sees("After 8 steps");
    await editor.sees(/round [2-4]/);
    assert.deepEqual(await editor.names(".node:has(.token)"), ["there"]);
  },

  async "bounds, liveness, invariants and siphons light up"(editor) {
    await editor.open("net.pn", "once: fuse -> \nfill: a -> b(2)\nback: b(2) -> a\n<a(2), fuse>");
    await ask(editor, "Bounds", "Bounded: at most 4");
    assert.deepEqual(await figures(editor), { fuse: "≤ 1", a: "≤ 2", b: "≤ 4" });
    await ask(editor, "Liveness", "Not live");
    assert.deepEqual(await editor.names(".node.lit"), ["once"]);
    await ask(editor, "Invariants", "2×a + b = 4");
    assert.deepEqual(await editor.names(".node.lit"), ["a", "b"]);
    await ask(editor, "Siphons and traps", "2 siphons");
    for (let clicks = 0; clicks < 2 && (await editor.names(".node.lit")).join() !== "fuse"; clicks++)
      await editor.button("fuse (marked)").click();
    assert.deepEqual(await editor.names(".node.lit"), ["fuse"]);
  },

  async "soundness says what fails"(editor) {
    await editor.open("net.pn", "split: start -> a, b\nleft: a -> end\nright: b -> end\n<start>");
    await ask(editor, "Soundness", "Not sound");
    await editor.sees(/Fails: proper.completion/);
  },

  async "throughputs and mean tokens stand on the nodes"(editor) {
    await editor.open("net.pn", "up: off -> on rate 1\ndown: on -> off rate 3\n<off>");
    await ask(editor, "Performance", "In the long run");
    assert.deepEqual(await figures(editor), { off: "0.75", on: "0.25", up: "0.75", down: "0.75" });
    editor.write("net.pn", "work: idle -> (0, 4, 1) idle\n<idle>");
    await editor.node("work").waitFor();
    await editor.button("Ask again").click();
    await editor.page.locator('.figure[data-of="work"]', { hasText: "0.25" }).waitFor();
  },

  async "a long question shows its progress, and is cancelled"(editor) {
    await editor.open("net.pn", "a: -> p rate 1\nb: p -> q rate 1\nc: p, q -> rate 2\ncapacity p(100000), q(100000)");
    await ask(editor, "Performance", /[\d,]+ \w+, \d+ s/);
    await editor.button("Cancel").click();
    await editor.sees("cancelled");
  },
};
