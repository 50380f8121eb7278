// The net as the page holds it. It is never changed in place: an edit makes a new one that shares
// what stays the same, so undoing is keeping the old one, and redrawing is comparing identities.

/** @typedef {[number, number]} Point */
/** @typedef {"place" | "transition"} NodeKind */
/** @typedef {"input" | "output" | "read" | "inhibitor" | "reset"} ArcKind */

/**
 * @typedef {object} NetNode
 * @property {number} key unique among nodes and arcs
 * @property {NodeKind} kind
 * @property {string} name
 * @property {Point} at
 * @property {Point} [offset] of its name
 * @property {number[]} [below] the transitions that have priority over it
 * @property {boolean} [silent]
 * @property {Partial<Record<string, string>>} texts by field, such as `tokens` or `guard`
 */

/**
 * @typedef {object} Arc
 * @property {number} key
 * @property {ArcKind} kind
 * @property {number} place
 * @property {number} transition
 * @property {string} weight
 * @property {Point[]} bends from its source on
 */

/**
 * @typedef {object} Net
 * @property {1} version
 * @property {string} name
 * @property {number} nodeSize
 * @property {NetNode[]} nodes
 * @property {Arc[]} arcs
 * @property {string} variables
 * @property {[number, string][][]} finals
 * @property {[string, number[]][]} groups
 * @property {string[]} ignored what the reader left out
 * @property {string[]} lost
 */

/** @type {Net} */
export const EMPTY = {
  version: 1,
  name: "",
  nodeSize: 36,
  nodes: [],
  arcs: [],
  variables: "",
  finals: [],
  groups: [],
  ignored: [],
  lost: [],
};

/**
 * @template T
 * @param {(net: Net) => T} derive
 * @returns {(net: Net) => T} the same, but for the last net it answers from memory
 */
function remembered(derive) {
  /** @type {[Net, T] | undefined} */
  let last;
  return (net) => {
    if (last?.[0] !== net) last = [net, derive(net)];
    return last[1];
  };
}

export const index = remembered((net) => {
  /** @param {NodeKind} kind */
  const named = (kind) => new Map(net.nodes.filter((it) => it.kind === kind).map((it) => [it.name, it]));
  /** @type {Map<number, Arc[]>} */
  const arcsAt = new Map(net.nodes.map((node) => [node.key, []]));
  for (const arc of net.arcs) for (const end of ends(arc)) arcsAt.get(end)?.push(arc);
  return {
    nodes: new Map(net.nodes.map((node) => [node.key, node])),
    arcs: new Map(net.arcs.map((arc) => [arc.key, arc])),
    arcsAt,
    place: named("place"),
    transition: named("transition"),
  };
});

/** A text that changes with all but the drawing. */
export const meaning = remembered((net) =>
  JSON.stringify([
    net.nodes.map((node) => [node.key, node.kind, node.name, node.texts, node.below, node.silent]),
    net.arcs.map((arc) => [arc.kind, arc.place, arc.transition, arc.weight]),
    net.variables,
    net.finals,
    net.groups,
  ]),
);

/**
 * @param {Arc} arc
 * @returns {[number, number]} its source and its target
 */
export function ends(arc) {
  return arc.kind === "output" ? [arc.transition, arc.place] : [arc.place, arc.transition];
}

/**
 * The node that a name in an answer belongs to. That of a colour or a binding ends in brackets.
 * @param {Net} net
 * @param {NodeKind} kind
 * @param {string} name
 */
export function nodeCalled(net, kind, name) {
  const named = index(net)[kind];
  return named.get(name) ?? named.get(name.slice(0, name.lastIndexOf("[")));
}

/** @param {NetNode} node */
export function shownName(node) {
  return node.texts.label?.trim() || node.name;
}

/**
 * What people call the node, colour or binding that an answer names.
 * @param {Net} net
 * @param {NodeKind} kind
 * @param {string} name
 */
export function wording(net, kind, name) {
  const node = nodeCalled(net, kind, name);
  return node ? shownName(node) + name.slice(node.name.length) : name;
}

/**
 * The lines under a node's name.
 * @param {NetNode} node
 */
export function inscriptions({ texts }) {
  /** @param {string | undefined} time */
  const timed = (time) => time && (/[\d.]$/.test(time) ? `${time} ms` : time);
  const lines = [
    texts.colours ? ["", texts.colours] : [":", texts.sort],
    ["at most", texts.capacity],
    ["after", timed(texts.enabling)],
    ["takes", timed(texts.firing)],
    ["frequency", texts.frequency],
    ["", texts.delay],
    ["when", texts.guard],
    ["do", texts.action],
    ["", texts.fairness && `${texts.fairness}ly fair`],
  ];
  return lines.filter(([, text]) => text).map((line) => line.join(" ").trim());
}

/**
 * A name as formulas and rates spell it.
 * @param {string} name
 */
export function quoted(name) {
  const isKeyword = /^([AEFGRUWX]+|M|true|false|not|and|or|iff|implies|deadlock|initial|final|enabled|fireable)$/;
  const isPlain = /^[A-Za-z_]\w*$/.test(name) && !isKeyword.test(name);
  return isPlain ? name : `"${name.replace(/["\\]/g, "\\$&")}"`;
}
