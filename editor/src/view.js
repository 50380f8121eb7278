// Panning and zooming. Both move finished layers, so a frame costs the same whatever is on them.

import { byId } from "./dom.js";
import { add, boxAround, holds, minus, times } from "./geometry.js";

/** @import { Box } from "./geometry.js" */
/** @import { Point } from "./net.js" */

const [LEAST_ZOOM, MOST_ZOOM] = [0.01, 4];
/** Below this, names would be specks. */
const LEAST_LEGIBLE = 0.3;
/** Milliseconds without zooming, after which the layers are painted sharp again. */
const SETTLING = 120;
const DOT_PITCH = 20;
/** The room that the toolbar and the zoom buttons take. */
const INSETS = { left: 72, top: 24, right: 24, bottom: 52 };

export const stage = byId("stage");
const layers = [byId("still"), byId("moving"), byId("carried")];

/** Where the net's origin is on the stage, and its magnification. */
export const view = { origin: /** @type {Point} */ ([0, 0]), zoom: 1 };
let paintedZoom = 1;
/** @type {Point} */
let carriedBy = [0, 0];
let settling = 0;
let frame = stage.getBoundingClientRect();

/** @type {(at: Point) => Point} */
export const onStage = (at) => add(times(at, view.zoom), view.origin);
/** @type {(at: Point) => Point} */
const inNet = (at) => times(minus(at, view.origin), 1 / view.zoom);
/** @type {(event: MouseEvent) => Point} */
export const stagePoint = (event) => [event.clientX - frame.left, event.clientY - frame.top];
/** @type {(event: MouseEvent) => Point} */
export const netPoint = (event) => inNet(stagePoint(event));
/** @type {() => Point} */
const stageMiddle = () => [
  (frame.width + INSETS.left - INSETS.right) / 2,
  (frame.height + INSETS.top - INSETS.bottom) / 2,
];
export const netMiddle = () => inNet(stageMiddle());

function moveLayers() {
  const [x, y] = view.origin.map(Math.round);
  for (const layer of layers) {
    const [left, top] = (layer.id === "carried" ? onStage(carriedBy) : view.origin).map(Math.round);
    layer.style.transform = `translate(${left}px, ${top}px) scale(${view.zoom / paintedZoom})`;
  }
  const pitch = DOT_PITCH * paintedZoom;
  byId("dots").style.transform = `translate(${x % pitch}px, ${y % pitch}px)`;
}

function paintSharp() {
  paintedZoom = view.zoom;
  for (const layer of layers) layer.querySelector("g")?.setAttribute("transform", `scale(${view.zoom})`);
  stage.classList.toggle("far", view.zoom < LEAST_LEGIBLE);
  const { style } = byId("dots");
  const pitch = DOT_PITCH * view.zoom;
  Object.assign(style, { backgroundSize: `${pitch}px ${pitch}px`, inset: `${-1.5 * pitch}px` });
  byId("dots").hidden = view.zoom < 0.6;
  moveLayers();
}

/** @param {Point} step in the net, by which what is being dragged has moved */
export function shiftCarried(step) {
  carriedBy = step;
  moveLayers();
}

/** @param {Point} step on the stage */
export function pan(step) {
  view.origin = add(view.origin, step);
  moveLayers();
}

/**
 * Puts a point of the net at a point of the stage.
 * @param {Point} at
 * @param {Point} target
 * @param {number} zoom
 */
function look(at, target, zoom) {
  view.zoom = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, zoom));
  view.origin = minus(target, times(at, view.zoom));
  byId("zoom-level").textContent = `${Math.round(view.zoom * 100)}%`;
}

/**
 * @param {number} factor
 * @param {Point} pivot on the stage
 */
export function zoomBy(factor, pivot = stageMiddle()) {
  look(inNet(pivot), pivot, view.zoom * factor);
  moveLayers();
  clearTimeout(settling);
  settling = setTimeout(paintSharp, SETTLING);
}

/** @param {Box} box */
export function fit(box) {
  const across = (frame.width - INSETS.left - INSETS.right) / (box.right - box.left);
  const down = (frame.height - INSETS.top - INSETS.bottom) / (box.bottom - box.top);
  if (box.left > box.right) look([0, 0], [0, 0], 1);
  else look([(box.left + box.right) / 2, (box.top + box.bottom) / 2], stageMiddle(), Math.min(1.25, across, down));
  paintSharp();
}

/**
 * Brings a point of the net into sight.
 * @param {Point} at
 * @param {number} leastZoom
 */
export function reveal(at, leastZoom = 0) {
  const inside = boxAround([
    [INSETS.left, INSETS.top],
    [frame.width - INSETS.right, frame.height - INSETS.bottom],
  ]);
  if (view.zoom >= leastZoom && holds(inside, onStage(at))) return;
  look(at, stageMiddle(), Math.max(view.zoom, leastZoom));
  paintSharp();
}

paintSharp();
new ResizeObserver(() => (frame = stage.getBoundingClientRect())).observe(stage);

byId("surface").addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [x, y] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch on a touchpad arrives as a wheel with Ctrl, in smaller steps.
    if (event.ctrlKey || event.metaKey) zoomBy(Math.exp(-Math.max(-20, Math.min(20, y)) / 100), stagePoint(event));
    else pan(event.shiftKey && !x ? [-y, 0] : [-x, -y]);
  },
  { passive: false },
);
