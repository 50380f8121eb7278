// The net on the stage: an SVG group for each node and arc, redrawn only when that has changed.
// What is being dragged moves to a layer of its own, so that the rest is not painted again.

import { byId, fill, set, svg } from "./dom.js";
import { HALF_SIDE, LINE_HEIGHT, RADIUS, add, arcPaths, boxAround, caption, corners } from "./geometry.js";
import { distance, freeSide, heading, holds, middleOf, minus, nearestStretch } from "./geometry.js";
import { ends, index } from "./net.js";
import { state, watch } from "./store.js";
import { shiftCarried } from "./view.js";

/** @import { Parts } from "./edits.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Arc, Net, NetNode, Point } from "./net.js" */
/** @typedef {[count: string, colours: string]} Tokens */
/** @typedef {{ group: SVGGElement, node?: NetNode, side: Point, tokens?: Tokens, words?: Box }} NodeView */
/** @typedef {{ group: SVGGElement, drawn: unknown[], bow: number, line: Point[] }} ArcView */

const BOW_PITCH = 22;
/** @type {Point[][]} */
const DOTS = [
  [],
  [[0, 0]],
  [
    [-6, 0],
    [6, 0],
  ],
  [
    [0, -6.5],
    [-6, 4],
    [6, 4],
  ],
  [
    [-5.5, -5.5],
    [5.5, -5.5],
    [-5.5, 5.5],
    [5.5, 5.5],
  ],
];

/** @type {Map<number, NodeView>} */
const nodeViews = new Map();
/** @type {Map<number, ArcView>} */
const arcViews = new Map();
/** The groups that are being dragged. @type {Map<SVGGElement, Element>} with their homes */
const lifted = new Map();
/** The marking that is played, in place of the initial one. @type {Map<number, Tokens>} */
let played = new Map();

/** @param {number} key */
export const groupOf = (key) => (nodeViews.get(key) ?? arcViews.get(key))?.group;
/** @param {number} key */
export const lineOf = (key) => arcViews.get(key)?.line ?? [];
/** @param {NetNode} node */
export const captionOf = (node) => caption(node, nodeViews.get(node.key)?.side ?? [0, 1]);

/**
 * @param {NetNode["kind"]} kind
 * @param {Point} at
 * @param {number} margin
 */
export function outline(kind, [x, y], margin = 0) {
  const half = HALF_SIDE + margin;
  return kind === "place"
    ? svg("circle", { class: "shape", cx: x, cy: y, r: RADIUS + margin })
    : svg("rect", { class: "shape", x: x - half, y: y - half, width: 2 * half, height: 2 * half, rx: 4 + margin });
}

/**
 * @param {string} count
 * @param {Point} at
 */
function tokenShapes(count, [x, y]) {
  const dots = DOTS[Number(count)]?.map((dot) =>
    svg("circle", { class: "token", cx: x + dot[0], cy: y + dot[1], r: 4 }),
  );
  const text = count.length > 5 ? Number(count).toExponential(0).replace("+", "") : count;
  return dots ?? [svg("text", { class: text.length > 3 ? "count long" : "count", x, y: y + 4.5 }, text)];
}

/**
 * @param {NodeView} view
 * @param {NetNode} node
 * @param {Point} side
 */
function drawNode(view, node, side) {
  const [old, tokens] = [view.node, played.get(node.key)];
  if (old === node && view.side === side && `${view.tokens}` === `${tokens}`) return;
  Object.assign(view, { node, side, tokens });
  const [count, colours] = tokens ?? [node.texts.tokens ?? "0", ""];
  const shown = colours ? { ...node, texts: { ...node.texts, colours } } : node;
  const { lines, half, middle } = caption(shown, side);
  view.words = boxAround([minus(middle, half), add(middle, half)]);
  const [x, y] = add(node.at, [middle[0], view.words.top + 11]);
  const words = lines.map((line, row) =>
    svg("text", { class: row ? "note" : "name", x, y: y + row * LINE_HEIGHT }, line),
  );
  set(view.group, { "data-kind": node.kind, "data-name": node.name, "data-silent": node.silent });
  fill(view.group, outline(node.kind, node.at), ...tokenShapes(count, node.at), ...words);
}

/**
 * @param {ArcView} view
 * @param {Arc} arc
 * @param {number} bow
 */
function drawArc(view, arc, bow) {
  const [from, to] = ends(arc).map((key) => nodeViews.get(key)?.node);
  const drawn = [arc, from?.at, to?.at, bow];
  if (!from || !to || drawn.every((part, at) => part === view.drawn[at])) return;
  Object.assign(view, { drawn, bow, line: corners(from, to, arc.bends, bow) });
  const { line, head } = arcPaths(view.line, arc.kind, bow !== 0 && !arc.bends.length);
  const [x, y] = middleOf(view.line);
  fill(
    set(view.group, { "data-kind": arc.kind }),
    svg("path", { class: "line", d: line }),
    head && svg("path", { class: "head", d: head }),
    !["1", "", "dot"].includes(arc.weight) && svg("text", { class: "weight", x, y: y + 4 }, arc.weight),
  );
}

/**
 * By arc, how far it bows out so as not to cover another between the same nodes.
 * @param {Net} net
 */
function bows(net) {
  const straight = net.arcs.filter((arc) => !arc.bends.length);
  const bundles = [...Map.groupBy(straight, (arc) => arc.place * 2 ** 26 + arc.transition).values()];
  /** @type {(arc: Arc, at: number, all: Arc[]) => [number, number]} */
  const bow = (arc, at, all) => [arc.key, (at - (all.length - 1) / 2) * BOW_PITCH * (arc.kind === "output" ? -1 : 1)];
  return new Map(bundles.filter((bundle) => bundle.length > 1).flatMap((bundle) => bundle.map(bow)));
}

/**
 * @param {string} layer
 * @param {string} kind
 */
function newGroup(layer, kind) {
  return byId(layer).appendChild(svg("g", { class: kind }));
}

/**
 * If anything listens to touches, as extensions do, Chromium unites the boxes of a layer's shapes
 * for each frame. That takes quadratic time, unless the first box covers the others.
 * @param {string} backdrop
 * @param {Box | null} box
 */
function cover(backdrop, box) {
  const { left: x, top: y, right, bottom } = box ?? boxAround([[0, 0]]);
  set(byId(backdrop), { x, y, width: right - x, height: bottom - y });
}

/** Makes the stage show the net as it is. */
export function redraw() {
  const { nodes, arcs, arcsAt } = index(state.net);
  for (const [group, home] of lifted) home.append(group);
  lifted.clear();
  for (const [views, wanted] of /** @type {const} */ ([
    [nodeViews, nodes],
    [arcViews, arcs],
  ])) {
    for (const [key, { group }] of views) {
      if (wanted.has(key)) continue;
      group.remove();
      views.delete(key);
    }
  }
  for (const node of state.net.nodes) {
    const ways = (arcsAt.get(node.key) ?? []).map((arc) => {
      const [from, to] = ends(arc);
      const next = from === node.key ? (arc.bends[0] ?? nodes.get(to)?.at) : (arc.bends.at(-1) ?? nodes.get(from)?.at);
      return heading(node.at, next ?? node.at);
    });
    const view = nodeViews.get(node.key) ?? { group: newGroup("nodes", "node"), side: [0, 1] };
    nodeViews.set(node.key, view);
    drawNode(view, node, freeSide(ways));
  }
  const bowed = bows(state.net);
  for (const arc of state.net.arcs) {
    const view = arcViews.get(arc.key) ?? { group: newGroup("arcs", "arc"), drawn: [], bow: 0, line: [] };
    arcViews.set(arc.key, view);
    drawArc(view, arc, bowed.get(arc.key) ?? 0);
  }
  cover("backdrop", nodes.size ? extent() : null);
  cover("carried-backdrop", null);
  shiftCarried([0, 0]);
}

/**
 * Moves a node or an arc to another layer, until the next `redraw`.
 * @param {NetNode | Arc} item
 * @param {"lifted" | "carried"} layer
 */
function lift(item, layer) {
  const [group, home] = [groupOf(item.key), "at" in item ? "nodes" : "arcs"];
  if (!group || lifted.has(group)) return;
  lifted.set(group, byId(home));
  byId(`${layer}-${home}`).append(group);
}

/**
 * Shows a node's name or an arc as it will be when a drag ends.
 * @param {Parts} parts
 */
export function preview({ nodes = [], arcs = [] }) {
  for (const item of [...nodes, ...arcs]) {
    const [ofNode, ofArc] = [nodeViews.get(item.key), arcViews.get(item.key)];
    lift(item, "lifted");
    if (ofNode && "at" in item) drawNode(ofNode, item, ofNode.side);
    if (ofArc && "bends" in item) drawArc(ofArc, item, ofArc.bow);
  }
}

/**
 * Picks up a part of the net. It moves as one layer, and only the arcs to the rest are redrawn.
 * @param {Required<Parts>} parts
 * @returns {(step: Point) => void} shows it that far from where it was
 */
export function carry({ nodes, arcs }) {
  const inner = new Set(arcs);
  /** @param {NetNode} node */
  const tiesOf = (node) =>
    index(state.net)
      .arcsAt.get(node.key)
      ?.filter((arc) => !inner.has(arc)) ?? [];
  const tied = nodes.filter((node) => tiesOf(node).length);
  const ties = tied.flatMap(tiesOf);
  cover("carried-backdrop", boxAround([...nodes.map((node) => node.at), ...arcs.flatMap((arc) => arc.bends)], 200));
  for (const item of [...nodes, ...arcs]) lift(item, "carried");
  return (step) => {
    shiftCarried(step);
    for (const node of tied)
      Object.assign(nodeViews.get(node.key) ?? {}, { node: { ...node, at: add(node.at, step) } });
    preview({ arcs: ties });
  };
}

/** @param {Map<number, Tokens>} tokens by place, or nothing for the initial marking */
export function showTokens(tokens) {
  played = tokens;
  for (const view of nodeViews.values()) if (view.node) drawNode(view, view.node, view.side);
}

/**
 * What is under a point: a node, or else its name, or else an arc.
 * @param {Point} at
 * @param {number} slack
 * @returns {{ node?: NetNode, isName?: boolean, arc?: Arc, stretch?: number }}
 */
export function hit(at, slack) {
  const node = state.net.nodes.findLast((node) => distance(node.at, at) <= RADIUS + Math.min(slack, 4));
  if (node) return { node };
  for (const { node, words } of nodeViews.values()) {
    if (node && words && holds(words, minus(at, node.at))) return { node, isName: true };
  }
  let best = { gap: slack };
  for (const arc of state.net.arcs) {
    const near = { ...nearestStretch(lineOf(arc.key), at), arc };
    if (near.gap < best.gap) best = near;
  }
  return /** @type {{ arc?: Arc, stretch?: number }} */ (best);
}

/** The box around all that is drawn. */
export function extent() {
  const ofNodes = [...nodeViews.values()].flatMap(({ node, words }) => {
    if (!node || !words) return [];
    /** @type {Point[]} */
    const offsets = [
      [words.left, words.top],
      [words.right, words.bottom],
      [-RADIUS, -RADIUS],
      [RADIUS, RADIUS],
    ];
    return offsets.map((offset) => add(node.at, offset));
  });
  return boxAround([...ofNodes, ...state.net.arcs.flatMap((arc) => arc.bends)], 16);
}

watch(["net"], redraw);
