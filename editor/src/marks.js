// What is shown on top of the net: highlights, figures beside nodes, and tokens in flight.

import { byId, fill, svg } from "./dom.js";
import { add } from "./geometry.js";
import { index } from "./net.js";
import { captionOf, groupOf, lineOf } from "./scene.js";
import { state, watch } from "./store.js";

/** @import { Net, NetNode } from "./net.js" */

/** @type {Map<string, Set<Element>>} */
const marked = new Map();
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Gives a class to these nodes and arcs, and takes it from all others.
 * @param {"selected" | "enabled" | "next" | "loop" | "lit" | "faulty"} name
 * @param {Iterable<number>} keys
 */
export function mark(name, keys) {
  /** @type {Set<Element>} */
  const groups = new Set([...keys].flatMap((key) => groupOf(key) ?? []));
  for (const group of marked.get(name) ?? []) if (!groups.has(group)) group.classList.remove(name);
  for (const group of groups) {
    // WoPeD puts the transitions of a choice on top of each other, and the enabled one must show.
    if (name === "enabled" && !group.classList.contains(name)) group.parentElement?.append(group);
    group.classList.toggle(name, true);
  }
  marked.set(name, groups);
}

/**
 * The nodes with all their arcs.
 * @param {Net} net
 * @param {number[]} keys
 */
export function withArcs(net, keys) {
  return keys.flatMap((key) => [key, ...(index(net).arcsAt.get(key) ?? []).map((arc) => arc.key)]);
}

/** @type {Map<number, string>} */
let figures = new Map();

function drawFigures() {
  const badges = document.createDocumentFragment();
  for (const [key, text] of figures) {
    const node = index(state.net).nodes.get(key);
    if (!node) continue;
    const width = Math.max(18, text.length * 6.4 + 10);
    const [right, down] = captionOf(node).middle;
    const [x, y] = add(node.at, [right > Math.abs(down) ? -12 - width : 12, -22]);
    const [pill, words] = [
      svg("rect", { x, y, width, height: 18, rx: 9 }),
      svg("text", { x: x + width / 2, y: y + 13 }, text),
    ];
    badges.append(svg("g", { class: "figure", "data-of": node.name }, pill, words));
  }
  fill(byId("figures"), badges);
}

/** @param {Map<number, string>} texts by node */
export function showFigures(texts) {
  figures = texts;
  drawFigures();
}

/**
 * Sends a dot along each arc that moves tokens when the transition fires.
 * @param {NetNode} transition
 * @param {number} duration in milliseconds
 */
export function showFiring(transition, duration) {
  if (calm.matches) return;
  for (const arc of index(state.net).arcsAt.get(transition.key) ?? []) {
    if (arc.kind !== "input" && arc.kind !== "output") continue;
    const dot = byId("flights").appendChild(svg("circle", { class: "flight", r: 4.5 }));
    const frames = lineOf(arc.key).map(([x, y]) => ({ transform: `translate(${x}px, ${y}px)`, opacity: 1 }));
    const delay = arc.kind === "output" ? duration / 2 : 0;
    dot.animate(frames, { duration: duration / 2, delay }).onfinish = () => dot.remove();
  }
}

watch(["net", "selection"], () => mark("selected", state.selection));
watch(["net"], drawFigures);
