// What the pointer does on the stage.

import { byId, fill, svg } from "./dom.js";
import { addNode, connect, part, replace, shifted } from "./edits.js";
import { GRID, add, arcPaths, boxAround, distance, holds, minus, port, snapped } from "./geometry.js";
import { renameInPlace } from "./inspector.js";
import { fireNode, isEnabled } from "./play.js";
import { captionOf, carry, hit, outline, preview, redraw } from "./scene.js";
import { canEdit, commit, select, selected, state, watch } from "./store.js";
import { netPoint, pan, stage, stagePoint, view } from "./view.js";

/** @import { Child } from "./dom.js" */
/** @import { ArcTool, Parts } from "./edits.js" */
/** @import { Arc, NetNode, Point } from "./net.js" */

/**
 * What follows a press: moves and then a drop, or else a click.
 * @typedef {object} Gesture
 * @property {(at: Point, event: PointerEvent) => void} [move]
 * @property {(at: Point) => void} [drop]
 * @property {() => void} [click]
 */

/** How far the pointer may slip in a click, and how near it must come to a line, in pixels. */
const [SLIP, SLACK] = [4, 7];
/** From a selected node to the handle that draws an arc. @type {Point} */
const HANDLE = [36, 0];

const surface = byId("surface");
/** @type {{ gesture: Gesture, start: Point, hasMoved: boolean } | null} */
let press = null;
/** The source of an arc that is drawn with two clicks. @type {NetNode | null} */
let source = null;
let isSpaceHeld = false;

/** @param {Child[]} shapes */
const sketch = (...shapes) => fill(byId("sketch"), ...shapes);
/** @param {Point} at */
const under = (at) => hit(at, SLACK / view.zoom);
/** @type {(at: Point, event: MouseEvent) => Point} */
const onGrid = (at, event) => snapped(at, event.altKey ? 1 : GRID);
/** @type {(kind: NetNode["kind"], at: Point, style: string, margin?: number) => Child} */
const ghost = (kind, at, style, margin) => svg("g", { class: style }, outline(kind, at, margin));

/** @returns {ArcTool | null} */
export function arcTool() {
  const { tool } = state;
  return tool === "flow" || tool === "read" || tool === "inhibitor" || tool === "reset" ? tool : null;
}

/** The handles of the selection: one to draw an arc from a node, and one on each bend. */
function handles() {
  if (!canEdit() || state.selection.size !== 1 || state.tool !== "select") return [];
  const { nodes, arcs } = selected();
  /** @type {{ at: Point, node?: NetNode, arc?: Arc, bend: number }[]} */
  const ofNodes = nodes.map((node) => ({ at: add(node.at, HANDLE), node, bend: 0 }));
  return ofNodes.concat(arcs.flatMap((arc) => arc.bends.map((at, bend) => ({ at, arc, bend }))));
}

/** @param {Point} at */
const handleAt = (at) => handles().find((handle) => distance(handle.at, at) < Math.max(10, SLACK / view.zoom));

function drawHandles() {
  const shapes = handles().map(({ at: [cx, cy], node }) => {
    const arrow = node && svg("path", { d: `M${cx - 4},${cy}h8m-3,-3.5l3.5,3.5l-3.5,3.5` });
    return svg("g", { class: "handle" }, svg("circle", { cx, cy, r: node ? 9 : 4.5 }), arrow);
  });
  fill(byId("handles"), ...shapes);
}

/**
 * A drag that shows its change as it goes, and makes it at the end.
 * @param {(at: Point, event: PointerEvent) => Parts} change
 * @returns {Gesture}
 */
function changing(change) {
  /** @type {Parts} */
  let parts = {};
  return {
    move(at, event) {
      fill(byId("handles"));
      preview((parts = change(at, event)));
    },
    drop: () => commit(replace(state.net, parts)),
  };
}

/**
 * Drags the selection.
 * @param {Point} start
 * @param {Point} anchor the point that keeps to the grid
 * @returns {Gesture}
 */
function moving(start, anchor) {
  const parts = part(state.net, state.selection);
  /** @type {ReturnType<typeof carry> | undefined} */
  let show;
  /** @type {Point} */
  let step = [0, 0];
  return {
    move(at, event) {
      fill(byId("handles"));
      step = minus(onGrid(add(anchor, minus(at, start)), event), anchor);
      (show ??= carry(parts))(step);
    },
    drop: () => commit(replace(state.net, shifted(parts, step))),
  };
}

/** @param {PointerEvent} first */
function panning(first) {
  let last = stagePoint(first);
  /** @type {Gesture["move"]} */
  const move = (_, event) => {
    pan(minus(stagePoint(event), last));
    last = stagePoint(event);
  };
  return { move };
}

/**
 * @param {NetNode} from
 * @param {Point} at
 */
function sketchArc(from, at) {
  const { node, isName } = under(at);
  const target = node && !isName ? node : null;
  if (target?.key === from.key) return sketch();
  /** @type {NetNode} */
  const to = target ?? { ...from, kind: from.kind === "place" ? "transition" : "place", at: snapped(at) };
  const tool = arcTool() ?? "flow";
  const line = [port(from, to.at), port(to, from.at)];
  if (tool !== "flow" && from.kind === "transition") line.reverse();
  const paths = arcPaths(line, tool === "flow" ? "input" : tool, false);
  const arc = svg(
    "g",
    { class: "ghost" },
    svg("path", { d: paths.line }),
    svg("path", { class: "tip", d: paths.head }),
  );
  return sketch(arc, ghost(to.kind, to.at, target ? "halo" : "ghost", target ? 4 : 0));
}

/**
 * @param {NetNode} from
 * @param {Point} at
 */
function finishArc(from, at) {
  const { node, isName } = under(at);
  if (node?.key === from.key && !isName) return;
  commit(...connect(state.net, from, node && !isName ? node : snapped(at), arcTool() ?? "flow"));
}

/**
 * @param {NetNode} from
 * @returns {Gesture}
 */
function connecting(from) {
  return { move: (at) => sketchArc(from, at), drop: (at) => finishArc(from, at), click: () => (source = from) };
}

/**
 * @param {Arc} arc
 * @param {number} bend
 * @param {0 | 1} replaced how many bends give way to the one that is dragged
 */
function bending(arc, bend, replaced) {
  return changing((at, event) => ({
    arcs: [{ ...arc, bends: arc.bends.toSpliced(bend, replaced, onGrid(at, event)) }],
  }));
}

/**
 * @param {Point} start
 * @param {Set<number>} kept
 * @returns {Gesture}
 */
function lassoing(start, kept) {
  return {
    move(at) {
      const { left, top, right, bottom } = boxAround([start, at]);
      sketch(svg("rect", { class: "lasso", x: left, y: top, width: right - left, height: bottom - top }));
    },
    drop(at) {
      const box = boxAround([start, at]);
      const keys = new Set([...kept, ...state.net.nodes.filter((node) => holds(box, node.at)).map((node) => node.key)]);
      select([...keys, ...part(state.net, keys).arcs.map((arc) => arc.key)]);
    },
    click: () => select(kept),
  };
}

/**
 * @param {Point} start
 * @param {PointerEvent} event
 * @returns {Gesture}
 */
function selecting(start, event) {
  const { node, isName, arc, stretch = 0 } = under(start);
  const [key, adds] = [(node ?? arc)?.key, event.shiftKey || event.ctrlKey || event.metaKey];
  if (key === undefined && event.pointerType === "touch") return { ...panning(event), click: () => select([]) };
  if (key === undefined) return lassoing(start, adds ? state.selection : new Set());
  const wasSelected = state.selection.has(key);
  if (!wasSelected) select(adds ? [...state.selection, key] : [key]);
  const click = () => wasSelected && select(adds ? [...state.selection].filter((it) => it !== key) : [key]);
  if (node && isName) {
    const grip = minus(captionOf(node).middle, start);
    return { ...changing((at) => ({ nodes: [{ ...node, offset: snapped(add(at, grip), 1) }] })), click };
  }
  if (arc) return { ...bending(arc, Math.min(stretch, arc.bends.length), 0), click };
  return { ...moving(start, node?.at ?? start), click };
}

/**
 * @param {PointerEvent} event
 * @returns {Gesture}
 */
function gestureFor(event) {
  const [at, { tool }, from] = [netPoint(event), state, source];
  const [{ node, isName }, handle] = [under(at), handleAt(at)];
  if (event.button !== 0 || isSpaceHeld || tool === "hand") return panning(event);
  source = null;
  if (state.mode === "play") return { ...panning(event), click: () => node && fireNode(node) };
  if (!canEdit()) return panning(event);
  if (from)
    return { move: (to) => sketchArc(from, to), drop: (to) => finishArc(from, to), click: () => finishArc(from, at) };
  if (handle?.node) return connecting(handle.node);
  if (handle?.arc) return bending(handle.arc, handle.bend, 1);
  if (arcTool() && node && !isName) return connecting(node);
  if ((tool === "place" || tool === "transition") && (!node || isName)) {
    commit(...addNode(state.net, tool, onGrid(at, event)));
  }
  return selecting(at, event);
}

/** @param {PointerEvent} event */
function hover(event) {
  const [at, { tool }] = [netPoint(event), state];
  if (source) return void sketchArc(source, at);
  const { node, isName, arc } = under(at);
  const isActive = node && (state.mode === "play" ? isEnabled(node) : canEdit() && tool !== "hand");
  if (isActive && !isName) sketch(ghost(node.kind, node.at, "halo", 4));
  else sketch(canEdit() && (tool === "place" || tool === "transition") && ghost(tool, onGrid(at, event), "ghost"));
  let cursor = tool === "select" ? "default" : "crosshair";
  if (isActive || (arc && canEdit())) cursor = state.mode === "play" || arc ? "pointer" : arcTool() ? cursor : "move";
  else if (!canEdit()) cursor = "grab";
  surface.style.cursor = isSpaceHeld || tool === "hand" ? "grab" : handleAt(at) ? "pointer" : cursor;
}

/** Ends a drag or an arc without making it, and tells whether there was one. */
export function abandon() {
  const wasBusy = Boolean(press ?? source);
  press = source = null;
  sketch();
  if (wasBusy) redraw();
  drawHandles();
  return wasBusy;
}

surface.addEventListener("pointerdown", (event) => {
  if (!event.isPrimary) return;
  stage.focus({ preventScroll: true });
  surface.setPointerCapture(event.pointerId);
  press = { gesture: gestureFor(event), start: stagePoint(event), hasMoved: false };
});

surface.addEventListener("pointermove", (event) => {
  if (!event.isPrimary) return;
  if (!press) return hover(event);
  if (!press.hasMoved && distance(press.start, stagePoint(event)) < SLIP) return;
  if (!press.hasMoved) sketch();
  press.hasMoved = true;
  press.gesture.move?.(netPoint(event), event);
});

surface.addEventListener("pointerup", (event) => {
  const ended = press;
  press = null;
  sketch();
  if (ended?.hasMoved) ended.gesture.drop?.(netPoint(event));
  else ended?.gesture.click?.();
});

surface.addEventListener("dblclick", (event) => {
  if (!canEdit() || state.tool !== "select") return;
  const at = netPoint(event);
  const [{ node, arc }, handle] = [under(at), handleAt(at)];
  if (handle?.arc)
    commit(replace(state.net, { arcs: [{ ...handle.arc, bends: handle.arc.bends.toSpliced(handle.bend, 1) }] }));
  else if (node) renameInPlace(node);
  else if (arc) renameInPlace(arc);
  else if (!handle) commit(...addNode(state.net, event.shiftKey ? "transition" : "place", snapped(at)));
});

surface.addEventListener("pointercancel", abandon);
surface.addEventListener("pointerleave", () => press || sketch());
surface.addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("keydown", (event) => (isSpaceHeld ||= event.key === " " && event.target === stage));
addEventListener("keyup", (event) => (isSpaceHeld &&= event.key !== " "));
addEventListener("blur", () => (isSpaceHeld = false));
watch(["net", "tool", "mode"], abandon);
watch(["selection", "readOnly"], drawHandles);
