// Every change to a net, as a function from one net to the next.

import { add, between } from "./geometry.js";
import { index, quoted } from "./net.js";

/** @import { Arc, ArcKind, Net, NetNode, NodeKind, Point } from "./net.js" */
/** @typedef {{ nodes?: NetNode[], arcs?: Arc[] }} Parts */
/** @typedef {[Net, number[]]} Edit the new net, and what to select in it */
/** @typedef {"flow" | "read" | "inhibitor" | "reset"} ArcTool */

/** @param {Net} net */
function freeKey(net) {
  return [...net.nodes, ...net.arcs].reduce((free, item) => Math.max(free, item.key + 1), 0);
}

/**
 * @param {Net} net
 * @returns {(wanted: string) => string} gives a new name like the one wanted, each time another
 */
function namer(net) {
  const taken = new Set(net.nodes.map((node) => node.name));
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (wanted) => {
    const stem = wanted.replace(/\d+$/, "");
    let [name, count] = [wanted, counts.get(stem) ?? 1];
    while (taken.has(name)) name = stem + ++count;
    taken.add(name);
    counts.set(stem, count);
    return name;
  };
}

/**
 * The net with these nodes and arcs in place of those that have their keys.
 * @param {Net} net
 * @param {Parts} parts
 * @returns {Net}
 */
export function replace(net, { nodes = [], arcs = [] }) {
  /**
   * @template {{ key: number }} T
   * @param {T[]} all
   * @param {T[]} changed
   */
  function merged(all, changed) {
    const byKey = new Map(changed.map((item) => [item.key, item]));
    return all.map((item) => byKey.get(item.key) ?? item);
  }
  return { ...net, nodes: merged(net.nodes, nodes), arcs: merged(net.arcs, arcs) };
}

/**
 * The selected nodes, and the arcs that join two of them.
 * @param {Net} net
 * @param {Set<number>} keys
 */
export function part(net, keys) {
  return {
    nodes: net.nodes.filter((node) => keys.has(node.key)),
    arcs: net.arcs.filter((arc) => keys.has(arc.place) && keys.has(arc.transition)),
  };
}

/**
 * @param {Required<Parts>} parts
 * @param {Point} step
 */
export function shifted({ nodes, arcs }, step) {
  return {
    nodes: nodes.map((node) => ({ ...node, at: add(node.at, step) })),
    arcs: arcs.map((arc) => ({ ...arc, bends: arc.bends.map((bend) => add(bend, step)) })),
  };
}

/**
 * @param {NetNode} node
 * @param {string} field
 * @param {string} text empty for the usual value
 * @returns {NetNode}
 */
export function withText(node, field, text) {
  const texts = { ...node.texts, [field]: text };
  if (!text) delete texts[field];
  return { ...node, texts };
}

/**
 * The node under another name. A label that only repeats the name follows it.
 * @param {NetNode} node
 * @param {string} name
 */
function named(node, name) {
  return { ...(node.texts.label === node.name ? withText(node, "label", name) : node), name };
}

/**
 * The transition with a rate that calls places by their new names.
 * @param {NetNode} node
 * @param {Map<string, string>} names
 */
function withPlacesRenamed(node, names) {
  const delay = node.texts.delay?.replace(/#\s*(?:"((?:[^"\\]|\\.)*)"|([\p{L}\p{N}_]+))/gu, (old, inner, bare) => {
    const name = names.get(bare ?? inner.replace(/\\(.)/g, "$1"));
    return name ? `#${quoted(name)}` : old;
  });
  return delay === node.texts.delay ? node : withText(node, "delay", delay ?? "");
}

/**
 * Why the node cannot be called `name`, if it cannot.
 * @param {Net} net
 * @param {NetNode} node
 * @param {string} name
 */
export function nameFault(net, node, name) {
  if (!name) return "A name is needed.";
  const isTaken = name !== node.name && net.nodes.some((other) => other.key !== node.key && other.name === name);
  return isTaken ? "Another node has this name. Labels may repeat." : null;
}

/**
 * @param {Net} net
 * @param {NetNode} node
 * @param {string} name
 */
export function rename(net, node, name) {
  const names = new Map(node.kind === "place" ? [[node.name, name]] : []);
  const nodes = net.nodes.map((it) => (it.key === node.key ? named(it, name) : withPlacesRenamed(it, names)));
  return { ...net, nodes };
}

/**
 * @param {Net} net
 * @param {NodeKind} kind
 * @param {Point} at
 * @returns {Edit}
 */
export function addNode(net, kind, at) {
  const node = { key: freeKey(net), kind, name: namer(net)(`${kind[0]}1`), at, texts: {} };
  return [{ ...net, nodes: [...net.nodes, node] }, [node.key]];
}

/**
 * @param {Net} net
 * @param {Omit<Arc, "key" | "weight" | "bends">} wanted
 */
export function findArc(net, { kind, place, transition }) {
  return net.arcs.find((arc) => arc.kind === kind && arc.place === place && arc.transition === transition);
}

/**
 * Draws an arc. Between two nodes of one kind it goes through a new node, and to a point it ends
 * in one. Drawing an ordinary arc again makes it heavier.
 * @param {Net} net
 * @param {NetNode} from
 * @param {NetNode | Point} to
 * @param {ArcTool} tool
 * @returns {Edit}
 */
export function connect(net, from, to, tool) {
  const isPlace = from.kind === "place";
  if (Array.isArray(to) || to.kind === from.kind) {
    const at = Array.isArray(to) ? to : between(from.at, to.at, 0.5);
    const [grown, keys] = addNode(net, isPlace ? "transition" : "place", at);
    const added = grown.nodes[grown.nodes.length - 1];
    const [joined] = connect(grown, from, added, tool);
    return [Array.isArray(to) ? joined : connect(joined, added, to, "flow")[0], keys];
  }
  /** @type {ArcKind} */
  const kind = tool !== "flow" ? tool : isPlace ? "input" : "output";
  const wanted = { kind, place: isPlace ? from.key : to.key, transition: isPlace ? to.key : from.key };
  const old = findArc(net, wanted);
  if (old && tool !== "flow") return [net, [old.key]];
  if (old) return [replace(net, { arcs: [{ ...old, weight: String(BigInt(old.weight) + 1n) }] }), [old.key]];
  const arc = { key: freeKey(net), ...wanted, weight: "1", bends: [] };
  return [{ ...net, arcs: [...net.arcs, arc] }, [arc.key]];
}

/**
 * @param {Net} net
 * @param {Set<number>} keys
 * @returns {Net}
 */
export function remove(net, keys) {
  /** @param {number} key */
  const stays = (key) => !keys.has(key);
  /** @param {NetNode} node */
  const pruned = (node) => (node.below?.every(stays) === false ? { ...node, below: node.below.filter(stays) } : node);
  const emptied = net.finals.filter((marking) => marking.length && !marking.some(([key]) => stays(key)));
  return {
    ...net,
    nodes: net.nodes.filter((node) => stays(node.key)).map(pruned),
    arcs: net.arcs.filter((arc) => [arc.key, arc.place, arc.transition].every(stays)),
    finals: net.finals.filter((it) => !emptied.includes(it)).map((it) => it.filter(([key]) => stays(key))),
    groups: net.groups.map(([name, members]) => [name, members.filter(stays)]),
  };
}

/**
 * Adds copies of nodes and arcs, which may come from another net.
 * @param {Net} net
 * @param {Required<Parts>} parts
 * @returns {Edit}
 */
export function paste(net, parts) {
  const [first, fresh] = [freeKey(net), namer(net)];
  const keys = new Map([...parts.nodes, ...parts.arcs].map((item, count) => [item.key, first + count]));
  /** @param {number} key */
  const copyOf = (key) => keys.get(key) ?? key;
  /** @type {Map<string, string>} */
  const placeNames = new Map();
  const copies = parts.nodes.map((node) => {
    const [name, below] = [fresh(node.name), node.below?.filter((key) => keys.has(key)).map(copyOf)];
    if (node.kind === "place") placeNames.set(node.name, name);
    return { ...named(node, name), key: copyOf(node.key), below };
  });
  const nodes = copies.map((node) => withPlacesRenamed(node, placeNames));
  const arcs = parts.arcs.map((arc) => {
    return { ...arc, key: copyOf(arc.key), place: copyOf(arc.place), transition: copyOf(arc.transition) };
  });
  return [{ ...net, nodes: [...net.nodes, ...nodes], arcs: [...net.arcs, ...arcs] }, [...keys.values()]];
}

/**
 * Sets the tokens that a place has in the first final marking.
 * @param {Net} net
 * @param {number} key
 * @param {string} tokens
 * @returns {Net}
 */
export function withFinalTokens(net, key, tokens) {
  const [first = [], ...others] = net.finals;
  const marking = first.filter((entry) => entry[0] !== key);
  if (tokens) marking.push([key, tokens]);
  return { ...net, finals: marking.length || others.length ? [marking, ...others] : [] };
}

/**
 * The net with the drawing of `drawn`, which has nodes of the same names.
 * @param {Net} net
 * @param {Net} drawn
 * @returns {Net}
 */
export function redrawn(net, drawn) {
  const theirs = index(drawn);
  const twins = new Map(net.nodes.map((node) => [node.key, theirs[node.kind].get(node.name) ?? node]));
  const bends = new Map(drawn.arcs.map((arc) => [[arc.kind, arc.place, arc.transition].join(), arc.bends]));
  return {
    ...net,
    nodeSize: drawn.nodeSize,
    nodes: net.nodes.map((node) => ({
      ...node,
      at: twins.get(node.key)?.at ?? node.at,
      offset: twins.get(node.key)?.offset,
    })),
    arcs: net.arcs.map((arc) => {
      const twin = [arc.kind, twins.get(arc.place)?.key, twins.get(arc.transition)?.key];
      return { ...arc, bends: bends.get(twin.join()) ?? [] };
    }),
  };
}
