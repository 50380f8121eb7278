// Points, and the shapes of nodes, names and arcs.

import { inscriptions, shownName } from "./net.js";

/** @import { ArcKind, NetNode, Point } from "./net.js" */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

export const RADIUS = 18;
export const HALF_SIDE = 16;
export const GRID = 10;
export const LINE_HEIGHT = 15;
const LONGEST_LINE = 36;
const CORNER = 16;

/** @type {(a: Point, b: Point) => Point} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1]];
/** @type {(a: Point, b: Point) => Point} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
/** @type {(a: Point, factor: number) => Point} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor];
/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => add(a, times(minus(b, a), share));
/** @type {(a: Point, grid?: number) => Point} */
export const snapped = (a, grid = GRID) => [Math.round(a[0] / grid) * grid, Math.round(a[1] / grid) * grid];
/** @type {(from: Point, to: Point) => Point} a step of length 1 */
export const heading = (from, to) => (distance(from, to) ? times(minus(to, from), 1 / distance(from, to)) : [0, 1]);
/** @type {(way: Point) => Point} */
export const sideways = (way) => [-way[1], way[0]];
/** @type {(box: Box, at: Point) => boolean} */
export const holds = (box, [x, y]) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
/** @type {(half: Point, way: Point) => number} how far a ray from the middle of a box runs inside it */
const reach = (half, way) => Math.min(half[0] / Math.abs(way[0]), half[1] / Math.abs(way[1]));
/** @type {(at: Point) => string} */
const written = (at) => `${Math.round(at[0] * 10) / 10},${Math.round(at[1] * 10) / 10}`;

/**
 * @param {Point[]} points
 * @param {number} margin
 */
export function boxAround(points, margin = 0) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    [box.left, box.right] = [Math.min(box.left, x - margin), Math.max(box.right, x + margin)];
    [box.top, box.bottom] = [Math.min(box.top, y - margin), Math.max(box.bottom, y + margin)];
  }
  return box;
}

/**
 * The stretch of a line that is nearest to `at`, counted from 0, and how near.
 * @param {Point[]} line
 * @param {Point} at
 */
export function nearestStretch(line, at) {
  let best = { stretch: 0, gap: Infinity };
  for (let stretch = 0; stretch + 1 < line.length; stretch++) {
    const [from, to] = [line[stretch], line[stretch + 1]];
    const [along, out] = [minus(to, from), minus(at, from)];
    const share = (along[0] * out[0] + along[1] * out[1]) / (distance(from, to) ** 2 || 1);
    const gap = distance(at, between(from, to, Math.min(1, Math.max(0, share))));
    if (gap < best.gap) best = { stretch, gap };
  }
  return best;
}

/** @type {Point[]} below, above, right and left */
const SIDES = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
];

/**
 * The first side of a node on which no arc leaves.
 * @param {Point[]} ways the headings of its arcs
 */
export function freeSide(ways) {
  return SIDES.find((side) => ways.every((way) => way[0] * side[0] + way[1] * side[1] < 0.8)) ?? SIDES[0];
}

/**
 * The lines beside a node, and where their middle is from the node's.
 * @param {NetNode} node
 * @param {Point} side where they go unless the node says
 */
export function caption(node, side) {
  const clipped = (/** @type {string} */ line) =>
    line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE - 1)}…` : line;
  const lines = [shownName(node), ...inscriptions(node)].map(clipped);
  const widths = lines.map((line, row) => line.length * (row ? 5.8 : 7));
  /** @type {Point} */
  const half = [Math.max(...widths) / 2, (lines.length * LINE_HEIGHT) / 2];
  // Tools measure offsets to different corners of a name, so keep it clear of its node.
  const way = node.offset ? heading([0, 0], node.offset) : side;
  const clear = reach(add(half, [RADIUS + 5, RADIUS + 3]), way);
  return { lines, half, middle: times(way, Math.max(clear, distance([0, 0], node.offset ?? [0, 0]))) };
}

/**
 * Where a line from the middle of the node towards `target` crosses its outline.
 * @param {NetNode} node
 * @param {Point} target
 */
export function port(node, target) {
  const way = heading(node.at, target);
  return add(node.at, times(way, 1 + (node.kind === "place" ? RADIUS : reach([HALF_SIDE, HALF_SIDE], way))));
}

/**
 * The corners of an arc, from outline to outline.
 * @param {NetNode} from
 * @param {NetNode} to
 * @param {Point[]} bends
 * @param {number} bow how far a straight arc gives way to others between the same nodes
 */
export function corners(from, to, bends, bow) {
  const aside = times(sideways(heading(from.at, to.at)), bow);
  const inner = bends.length || !bow ? bends : [add(between(from.at, to.at, 0.5), aside)];
  return [port(from, inner[0] ?? to.at), ...inner, port(to, inner.at(-1) ?? from.at)];
}

/**
 * The paths of an arc's line and of its head.
 * @param {Point[]} line
 * @param {ArcKind} kind
 * @param {boolean} isBowed
 */
export function arcPaths(line, kind, isBowed) {
  const tip = line[line.length - 1];
  const way = heading(line[line.length - 2], tip);
  /** @type {(back: number, aside?: number) => string} */
  const behind = (back, aside = 0) => written(add(add(tip, times(way, -back)), times(sideways(way), aside)));
  const arrow = (/** @type {number} */ back) => `M${behind(back)}L${behind(back + 9, 3.8)}L${behind(back + 9, -3.8)}Z`;
  const head = {
    input: () => arrow(0),
    output: () => arrow(0),
    reset: () => arrow(0) + arrow(8),
    read: () => "",
    inhibitor: () => `M${behind(0)}A4.5,4.5 0 0 0 ${behind(9)}A4.5,4.5 0 0 0 ${behind(0)}Z`,
  }[kind]();
  const turns = line.slice(1, -1).map((corner, count) => {
    const [before, after] = [line[count], line[count + 2]].map((other) => {
      const gap = distance(corner, other);
      return written(between(corner, other, isBowed ? 0.7 : Math.min(0.5, CORNER / gap)));
    });
    return `L${before}Q${written(corner)} ${after}`;
  });
  return { line: `M${written(line[0])}${turns.join("")}L${behind(head ? 5 : 0)}`, head };
}

/** @param {Point[]} line */
export function middleOf(line) {
  return between(line[(line.length - 1) >> 1], line[line.length >> 1], 0.5);
}
