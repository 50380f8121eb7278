// Every command, with its keys. Buttons name one in `data-command`, and the help lists them all.

import { attempt, choose } from "./dialogs.js";
import { byId, html, inputById, set } from "./dom.js";
import { addNode, connect, part, paste, redrawn, remove, replace, shifted, withText } from "./edits.js";
import { disk, downloadPnml, downloadSvg, openBlank, openCopy, pickFile, revert, save, saveAs } from "./files.js";
import { GRID, add, distance, middleOf, snapped, times } from "./geometry.js";
import { abandon, arcTool } from "./gestures.js";
import { renameInPlace } from "./inspector.js";
import { index, meaning } from "./net.js";
import { back, forward, rewind, toggleRunning } from "./play.js";
import { extent, lineOf } from "./scene.js";
import { call } from "./server.js";
import { canEdit, commit, history, select, selected, state, travel, update, watch } from "./store.js";
import { fit, netMiddle, pan, reveal, stage, view, zoomBy } from "./view.js";

/** @import { Parts } from "./edits.js" */
/** @import { Arc, Point } from "./net.js" */
/** @import { Mode, Tool } from "./store.js" */
/**
 * @typedef {object} Command
 * @property {string} title
 * @property {string[]} [keys] the first is the one that is shown
 * @property {(event: KeyboardEvent | MouseEvent) => unknown} run
 * @property {() => unknown} [when] whether it applies now
 * @property {() => boolean} [isOn]
 */

const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CLIPBOARD_MARK = "placet net 1";

const isWritable = () => !state.readOnly;
const isPlaying = () => state.mode === "play";
const hasSelection = () => canEdit() && state.selection.size > 0;
/** @param {number} count */
const hasNodes = (count) => () => canEdit() && selected().nodes.length === count;

/** @type {(title: string, key: string, mode: Mode) => Command} */
const modeCommand = (title, key, mode) => ({
  title,
  keys: [key],
  run: () => update({ mode, tool: "select", ...(mode === "draw" ? {} : { selection: new Set() }) }),
  isOn: () => state.mode === mode,
});

/** @type {(title: string, key: string, tool: Tool) => Command} */
const toolCommand = (title, key, tool) => ({
  title,
  keys: [key],
  run: () => (update({ tool, mode: "draw" }), stage.focus()),
  when: isWritable,
  isOn: () => state.tool === tool,
});

/** @param {Point} wanted */
function freeSpot(wanted) {
  let at = snapped(wanted);
  const isTaken = () => state.net.nodes.some((node) => distance(node.at, at) < 50);
  while (isTaken()) at = add(at, [0, 80]);
  reveal(at);
  return at;
}

function enter() {
  const { nodes, arcs } = selected();
  if (state.tool === "place" || state.tool === "transition")
    commit(...addNode(state.net, state.tool, freeSpot(netMiddle())));
  else if (state.selection.size === 1) renameInPlace(nodes[0] ?? arcs[0]);
}

/** @param {bigint} step */
function changeCounts(step) {
  const { nodes, arcs } = selected();
  /** @type {(text: string, least: bigint) => bigint} */
  const changed = (text, least) => (BigInt(text) + step < least ? BigInt(text) : BigInt(text) + step);
  const places = nodes.filter((node) => node.kind === "place");
  const weighted = nodes.length ? [] : arcs.filter((arc) => arc.kind !== "reset");
  commit(
    replace(state.net, {
      nodes: places.map((place) => withText(place, "tokens", String(changed(place.texts.tokens ?? "0", 0n) || ""))),
      arcs: weighted.map((arc) => ({ ...arc, weight: String(changed(arc.weight, 1n)) })),
    }),
  );
}

/** @type {(arc: Arc) => Arc} */
const bent = (arc) => (arc.bends.length ? arc : { ...arc, bends: [snapped(middleOf(lineOf(arc.key)))] });

/** @param {KeyboardEvent | MouseEvent} event */
function nudge(event) {
  const step = times(ARROWS[/** @type {KeyboardEvent} */ (event).key], event.shiftKey ? 5 * GRID : GRID);
  if (!hasSelection()) return pan(times(step, -5));
  const { nodes, arcs } = selected();
  const parts = nodes.length ? part(state.net, state.selection) : { nodes, arcs: arcs.map(bent) };
  commit(replace(state.net, shifted(parts, step)), undefined, state.selection);
}

/** @type {(step: number, event: KeyboardEvent | MouseEvent) => void} */
function walk(step, event) {
  const keys = [...state.net.nodes, ...state.net.arcs].map((item) => item.key);
  const from = keys.indexOf([...state.selection].at(-1) ?? NaN);
  const key = keys.at(from < 0 ? Math.min(step, 0) : (from + step) % keys.length);
  if (key === undefined) return;
  select(event.shiftKey ? [...state.selection, key] : [key]);
  reveal(index(state.net).nodes.get(key)?.at ?? middleOf(lineOf(key)));
}

/** @param {0 | 1} axis the coordinate that all get from the first */
function align(axis) {
  const { nodes } = selected();
  const aligned = nodes.map((node) => ({ ...node, at: /** @type {Point} */ (node.at.with(axis, nodes[0].at[axis])) }));
  commit(replace(state.net, { nodes: aligned }));
}

/** @param {boolean} down */
async function layOut(down) {
  const before = meaning(state.net);
  const drawn = await call("layout", { document: state.net, down });
  if (before !== meaning(state.net)) return;
  commit(redrawn(state.net, drawn));
  fit(extent());
}

/** @param {Required<Parts>} parts */
function pasteClear(parts) {
  const covers = (/** @type {Point} */ at) => state.net.nodes.some((node) => distance(node.at, at) < GRID);
  while (covers(parts.nodes[0].at)) parts = shifted(parts, [40, 40]);
  commit(...paste(state.net, parts));
  reveal(parts.nodes[0].at);
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = dataset.theme = isDark ? "light" : "dark";
}

/** @type {Record<string, Record<string, Command>>} by section of the help */
const SECTIONS = {
  Tools: {
    draw: modeCommand("Draw", "1", "draw"),
    play: modeCommand("Play", "2", "play"),
    ask: modeCommand("Ask", "3", "ask"),
    select: toolCommand("Select", "V", "select"),
    hand: toolCommand("Pan", "H", "hand"),
    place: toolCommand("Place", "P", "place"),
    transition: toolCommand("Transition", "T", "transition"),
    flow: toolCommand("Arc", "A", "flow"),
    read: toolCommand("Read arc", "R", "read"),
    inhibitor: toolCommand("Inhibitor arc", "I", "inhibitor"),
    reset: toolCommand("Reset arc", "X", "reset"),
    escape: {
      title: "Back to selecting",
      keys: ["Escape"],
      run: () => abandon() || (state.tool === "select" ? select([]) : update({ tool: "select" })),
    },
  },
  Playing: {
    forward: { title: "Step forward", keys: ["ArrowRight"], run: forward, when: isPlaying },
    back: { title: "Step back", keys: ["ArrowLeft"], run: back, when: isPlaying },
    rewind: { title: "To the start", keys: ["Home"], run: rewind, when: isPlaying },
    running: { title: "Run or pause", keys: [" "], run: toggleRunning, when: isPlaying },
  },
  Editing: {
    enter: { title: "Rename, or use the tool", keys: ["Enter", "F2"], run: enter, when: canEdit },
    extend: {
      title: "Add a node after this one",
      keys: ["N"],
      run() {
        const [node] = selected().nodes;
        commit(...connect(state.net, node, freeSpot(add(node.at, [100, 0])), arcTool() ?? "flow"));
      },
      when: hasNodes(1),
    },
    connect: {
      title: "Join two selected nodes",
      keys: ["C"],
      run: () => commit(...connect(state.net, selected().nodes[0], selected().nodes[1], arcTool() ?? "flow")),
      when: hasNodes(2),
    },
    more: { title: "More tokens or weight", keys: ["+", "="], run: () => changeCounts(1n), when: hasSelection },
    fewer: { title: "Fewer", keys: ["-"], run: () => changeCounts(-1n), when: hasSelection },
    nudge: { title: "Move, or pan", keys: Object.keys(ARROWS), run: nudge, when: () => !isPlaying() },
    duplicate: {
      title: "Duplicate",
      keys: ["Mod+D"],
      run: () => pasteClear(part(state.net, state.selection)),
      when: () => canEdit() && selected().nodes.length,
    },
    delete: {
      title: "Delete",
      keys: ["Delete", "Backspace"],
      run: () => commit(remove(state.net, state.selection), []),
      when: hasSelection,
    },
    undo: { title: "Undo", keys: ["Mod+Z"], run: () => travel("past"), when: () => history.past.length },
    redo: {
      title: "Redo",
      keys: ["Mod+Shift+Z", "Mod+Y"],
      run: () => travel("future"),
      when: () => history.future.length,
    },
    layout: { title: "Lay out across", keys: ["L"], run: () => layOut(false), when: canEdit },
    "layout-down": { title: "Lay out downward", keys: ["Shift+L"], run: () => layOut(true), when: canEdit },
    row: { title: "Align in a row", run: () => align(1) },
    column: { title: "Align in a column", run: () => align(0) },
    straighten: {
      title: "Straighten",
      run: () => commit(replace(state.net, { arcs: selected().arcs.map((arc) => ({ ...arc, bends: [] })) })),
    },
  },
  Files: {
    new: { title: "New", run: openBlank },
    open: { title: "Open…", keys: ["Mod+O"], run: pickFile },
    revert: { title: "Reload the file", run: revert, when: () => disk.file },
    save: { title: "Save", keys: ["Mod+S"], run: save, when: isWritable },
    "save-as": { title: "Save as…", keys: ["Mod+Shift+S"], run: saveAs, when: isWritable },
    download: { title: "Download PNML", run: downloadPnml, when: isWritable },
    export: { title: "Export SVG", run: downloadSvg, when: () => state.net.nodes.length },
    copy: { title: "Edit a plain copy", run: openCopy },
  },
  "Getting around": {
    find: { title: "Find by name (Shift+Enter adds it)", keys: ["/", "Mod+F"], run: () => inputById("find").select() },
    next: { title: "Select the next (Shift adds it)", keys: ["J"], run: (event) => walk(1, event) },
    previous: { title: "Select the previous", keys: ["K"], run: (event) => walk(-1, event) },
    all: {
      title: "Select all",
      keys: ["Mod+A"],
      run: () => select([...state.net.nodes, ...state.net.arcs].map((item) => item.key)),
    },
    fit: { title: "Show the whole net", keys: ["F"], run: () => fit(extent()) },
    closer: { title: "Zoom in", keys: ["Mod++", "Mod+="], run: () => zoomBy(1.25) },
    farther: { title: "Zoom out", keys: ["Mod+-"], run: () => zoomBy(0.8) },
    actual: { title: "Actual size", keys: ["0", "Mod+0"], run: () => zoomBy(1 / view.zoom) },
    theme: { title: "Light or dark", run: toggleTheme },
    help: { title: "Keys", keys: ["?"], run: showHelp },
  },
};

const COMMANDS = new Map(Object.values(SECTIONS).flatMap((section) => Object.entries(section)));

/** @param {Command} command */
function keyText({ keys = [] }) {
  /** @type {Record<string, string>} */
  const signs = { ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc" };
  return keys.length === 4 ? "Arrows" : (signs[keys[0]] ?? keys[0]?.replace("Mod+", IS_MAC ? "⌘" : "Ctrl+"));
}

function showHelp() {
  const sections = Object.entries(SECTIONS).map(([title, commands]) => {
    const rows = Object.values(commands)
      .filter((command) => command.keys)
      .flatMap((command) => {
        return [html("dt", {}, html("kbd", {}, keyText(command))), html("dd", {}, command.title)];
      });
    return html("section", {}, html("h4", {}, title), html("dl", { class: "keys" }, ...rows));
  });
  const pointer =
    "Copy, cut and paste as usual. Scroll or hold Space to pan; pinch or Ctrl+scroll to zoom. Alt drags off the grid.";
  return choose("Keys", [html("p", { class: "hint" }, pointer), html("div", { class: "columns" }, ...sections)], []);
}

/** @param {Event} event */
const isTyping = ({ target }) => target instanceof Element && target.matches("input, textarea, select");
const hasDialog = () => document.querySelector("dialog[open]");

addEventListener("keydown", (event) => {
  if (event.altKey || hasDialog()) return;
  const [mod, key] = [
    event.ctrlKey || event.metaKey ? "Mod+" : "",
    event.key.length === 1 ? event.key.toUpperCase() : event.key,
  ];
  if (isTyping(event) && key === "Escape") return stage.focus();
  if (isTyping(event) && !(mod && ["S", "O", "F"].includes(key))) return;
  const isOnControl = event.target instanceof Element && event.target.matches("button, summary");
  if ((isOnControl && (key === "Enter" || key === " ")) || byId("file-menu").matches(":popover-open")) return;
  const boundTo = (/** @type {string} */ chord) => [...COMMANDS.values()].filter(({ keys }) => keys?.includes(chord));
  const withShift = event.shiftKey ? boundTo(`${mod}Shift+${key}`) : [];
  const bound = withShift.length ? withShift : boundTo(mod + key);
  const command = bound.find(({ when }) => !when || when());
  if (bound.length) event.preventDefault();
  if (command) attempt(() => command.run(event));
});

addEventListener("click", (event) => {
  const source = event.target instanceof Element ? event.target.closest("[data-command]") : null;
  const command = COMMANDS.get(source?.getAttribute("data-command") ?? "");
  if (source?.closest("#file-menu")) byId("file-menu").hidePopover();
  if (command) attempt(() => command.run(event));
});

/** @param {ClipboardEvent} event */
function copy(event) {
  const parts = part(state.net, state.selection);
  if (isTyping(event) || state.readOnly || !parts.nodes.length || String(getSelection())) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", CLIPBOARD_MARK + JSON.stringify(parts));
  if (event.type === "cut" && canEdit()) commit(remove(state.net, state.selection), []);
}

addEventListener("copy", copy);
addEventListener("cut", copy);
addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  if (isTyping(event) || hasDialog() || !canEdit() || !text.startsWith(`${CLIPBOARD_MARK}{`)) return;
  attempt(() => pasteClear(JSON.parse(text.slice(CLIPBOARD_MARK.length))));
});

export function refreshButtons() {
  for (const element of document.querySelectorAll("[data-command]")) {
    const command = COMMANDS.get(element.getAttribute("data-command") ?? "");
    if (!command) continue;
    const keys = keyText(command);
    set(element, { disabled: Boolean(command.when && !command.when()), "data-keys": keys });
    if (command.isOn) set(element, { "aria-pressed": String(command.isOn()) });
    if (element.matches(".square")) set(element, { "aria-label": command.title });
    if (keys || element.matches(".square")) set(element, { title: command.title + (keys ? ` (${keys})` : "") });
  }
}

watch(["net", "selection", "mode", "tool", "readOnly", "attached"], refreshButtons);
