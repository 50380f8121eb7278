// The stage as an SVG file that needs no style sheet.

import { byId, set, svg } from "./dom.js";
import { mark } from "./marks.js";
import { state } from "./store.js";
import { stage } from "./view.js";

const MARGIN = 16;
const SHAPE_STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "fill-opacity", "stroke-opacity"];
const TEXT_STYLES = ["fill", "font-size", "font-weight", "text-anchor", "fill-opacity"];

/**
 * A copy that has its looks as attributes.
 * @param {Element} element
 * @returns {Element}
 */
function styledCopy(element) {
  const [style, isText] = [getComputedStyle(element), element.tagName === "text"];
  const copy = set(/** @type {Element} */ (element.cloneNode(isText)), { class: null, id: null });
  for (const name of element.tagName === "g" ? [] : isText ? TEXT_STYLES : SHAPE_STYLES) {
    const value = style.getPropertyValue(name);
    if (!name.endsWith("opacity") || value !== "1") copy.setAttribute(name, value);
  }
  for (const child of element.children) copy.append(styledCopy(child));
  if (!isText || style.stroke === "none") return copy;
  // Not every viewer knows `paint-order`, so a text's halo is a text of its own.
  const halo = set(/** @type {Element} */ (copy.cloneNode(true)), { stroke: style.stroke, "stroke-width": 4 });
  return svg("g", {}, element.classList.contains("weight") && halo, copy);
}

/** The net with its current tokens and highlights, in the light colours. */
export function stageAsSvg() {
  const layers = ["arcs", "nodes", "figures"].map(byId);
  stage.classList.add("printed");
  mark("selected", []);
  const { x, y, width, height } = /** @type {SVGGElement} */ (byId("still").querySelector("g")).getBBox();
  const copies = layers.map(styledCopy);
  mark("selected", state.selection);
  stage.classList.remove("printed");
  const size = { width: Math.ceil(width + 2 * MARGIN), height: Math.ceil(height + 2 * MARGIN) };
  const corner = { x: Math.floor(x - MARGIN), y: Math.floor(y - MARGIN) };
  const viewBox = [corner.x, corner.y, size.width, size.height].join(" ");
  const page = svg("rect", { ...corner, ...size, fill: "white" });
  const attributes = { ...size, viewBox, "font-family": "Helvetica, Arial, sans-serif" };
  const picture = svg("svg", attributes, svg("title", {}, state.net.name || state.title), page, ...copies);
  return new XMLSerializer().serializeToString(picture).replace(/[^\t\n\r -\ufffd]/g, "\ufffd");
}
