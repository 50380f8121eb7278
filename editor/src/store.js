// What the page's parts share, the news of its changes, and the history of edits.

import { EMPTY, index } from "./net.js";

/** @import { ArcTool } from "./edits.js" */
/** @import { Net, NodeKind } from "./net.js" */
/** @import { Model } from "./server.js" */
/** @typedef {"draw" | "play" | "ask"} Mode */
/** @typedef {"select" | "hand" | NodeKind | ArcTool} Tool */

const MOST_UNDONE = 1000;

const INITIAL = {
  net: EMPTY,
  /** The net as it was opened or last saved. @type {Net | null} */
  saved: EMPTY,
  /** @type {Set<number>} */
  selection: new Set(),
  /** @type {Mode} */
  mode: "draw",
  /** @type {Tool} */
  tool: "select",
  title: "Untitled",
  /** Counts the nets that have been opened. A reloaded file is the same one. */
  opening: 0,
  /** Whether the net belongs to the server's file. */
  attached: false,
  /** The digest of the file's contents that the net started from. @type {string | null} */
  base: null,
  /** The aspects that the user chose to leave out of the file. @type {string[]} */
  ignore: [],
  /** Why the net cannot be edited. @type {string | null} */
  readOnly: null,
  /** The server's own net behind one that is read-only. @type {Model | null} */
  model: null,
};

/** @typedef {typeof INITIAL} State */

/** @type {Readonly<State>} */
export const state = INITIAL;

/** @type {[(keyof State)[], () => unknown][]} */
const listeners = [];

/**
 * Calls `listener` after any of these fields has changed.
 * @param {(keyof State)[]} fields
 * @param {() => unknown} listener
 */
export function watch(fields, listener) {
  listeners.push([fields, listener]);
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  const heard = listeners.filter(([fields]) => fields.some((field) => before[field] !== state[field]));
  for (const [, listener] of heard) listener();
}

/** @param {Iterable<number>} keys */
export function select(keys) {
  update({ selection: new Set(keys) });
}

export function selected() {
  const { nodes, arcs } = index(state.net);
  const keys = [...state.selection];
  return { nodes: keys.flatMap((key) => nodes.get(key) ?? []), arcs: keys.flatMap((key) => arcs.get(key) ?? []) };
}

export const isUnsaved = () => state.net !== state.saved;
export const canEdit = () => !state.readOnly && state.mode !== "play";

/** @typedef {Pick<State, "net" | "selection">} Moment */
/** @type {{ past: Moment[], future: Moment[], series?: unknown }} */
export const history = { past: [], future: [] };

/**
 * Makes an edit that can be undone.
 * @param {Net} net
 * @param {Iterable<number>} [keys] what to select
 * @param {unknown} [series] edits in a row with the same value, such as keystrokes, are undone as one
 */
export function commit(net, keys, series) {
  if (net !== state.net) {
    const goesOn = series !== undefined && series === history.series;
    const past = goesOn ? history.past : [...history.past, { net: state.net, selection: state.selection }];
    Object.assign(history, { past: past.slice(-MOST_UNDONE), future: [], series });
  }
  update({ net, selection: keys ? new Set(keys) : state.selection });
}

/**
 * Undoes or redoes one edit.
 * @param {"past" | "future"} from
 */
export function travel(from) {
  const moment = history[from].pop();
  if (!moment) return;
  history[from === "past" ? "future" : "past"].push({ net: state.net, selection: state.selection });
  history.series = undefined;
  update(moment);
}

/**
 * Starts on another net.
 * @param {Partial<State>} changes
 * @param {boolean} isUndoable
 */
export function begin(changes, isUndoable) {
  const past = isUndoable ? [...history.past, { net: state.net, selection: state.selection }] : [];
  Object.assign(history, { past, future: [], series: undefined });
  const mode = changes.readOnly && state.mode === "draw" ? "play" : (changes.mode ?? state.mode);
  update({ selection: new Set(), tool: "select", ...changes, mode });
}
