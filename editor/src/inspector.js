// The Draw panel, which edits what is selected, and the field that edits a name on the stage.

import { toast } from "./dialogs.js";
import { announce, button, byId, counted, fill, html, prose, set } from "./dom.js";
import { findArc, nameFault, rename, replace, withFinalTokens, withText } from "./edits.js";
import { add, middleOf } from "./geometry.js";
import { mark } from "./marks.js";
import { ends, index, shownName } from "./net.js";
import { captionOf, lineOf } from "./scene.js";
import { Refusal, currentModel, subject } from "./server.js";
import { commit, select, selected, state, watch } from "./store.js";
import { onStage, reveal, stage } from "./view.js";

/** @import { Child } from "./dom.js" */
/** @import { Arc, ArcKind, Net, NetNode } from "./net.js" */
/** @typedef {(text: string) => Net | string} Change gives the new net, or what is wrong with the text */

const MOST_TOKENS = 2n ** 63n - 1n;
/** Milliseconds without an edit, after which the server checks the net. */
const PAUSE = 250;
/** @type {Record<ArcKind, [string, string]>} */
const ARC_KINDS = {
  input: ["Input", "Needs this many tokens, and takes them."],
  output: ["Output", "Adds this many tokens."],
  read: ["Read", "Needs this many tokens, and leaves them."],
  inhibitor: ["Inhibitor", "Needs fewer than this many tokens."],
  reset: ["Reset", "Empties the place."],
};

const panel = byId("inspector");
/** Whether an edit comes from a field, which must then stay as it is. */
let isTyping = false;

/** @type {(text: string, least?: bigint) => string | null} */
function countFault(text, least = 0n) {
  if (!/^\d+$/.test(text) || BigInt(text) < least) return `Give a whole number from ${least} up.`;
  return BigInt(text) > MOST_TOKENS ? "The most is 2⁶³ − 1." : null;
}

/** @type {(node: NetNode) => NetNode} */
const latest = (node) => index(state.net).nodes.get(node.key) ?? node;
/** @type {(node: NetNode, field: string) => Change} */
const textChange = (node, field) => (text) => replace(state.net, { nodes: [withText(latest(node), field, text)] });
/** @type {(change: Change) => Change} */
const counting = (change) => (text) => (text && countFault(text)) || change(text);
/** @type {(node: NetNode) => Change} */
const nameChange = (node) => (name) => nameFault(state.net, node, name) ?? rename(state.net, latest(node), name);
/** @type {(arc: Arc) => Change} */
const weightChange = (arc) => (text) => {
  const fault = countFault(text || "1", arc.kind === "inhibitor" ? 0n : 1n);
  return (
    fault ?? replace(state.net, { arcs: [{ ...(index(state.net).arcs.get(arc.key) ?? arc), weight: text || "1" }] })
  );
};

/**
 * A labelled control that edits the net at each keystroke.
 * @param {string} label
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @param {string | undefined} value
 * @param {Change} change
 */
function field(label, control, value, change) {
  const complaint = html("small", { class: "complaint", role: "alert" });
  set(control, { "aria-label": label, disabled: Boolean(state.readOnly) }).value = value ?? "";
  control.addEventListener("input", () => {
    const outcome = change(control.value.trim());
    complaint.textContent = typeof outcome === "string" ? outcome : "";
    set(control, { "aria-invalid": typeof outcome === "string" && "true" });
    if (typeof outcome === "string") return;
    isTyping = control.tagName !== "SELECT";
    commit(outcome, undefined, control);
    isTyping = false;
  });
  return html("label", { class: "field" }, html("span", {}, label), control, complaint);
}

/** @type {(placeholder?: string, style?: string) => HTMLInputElement} */
const input = (placeholder, style) =>
  html("input", { placeholder, class: style, spellcheck: "false", autocomplete: "off" });
/** @type {(options: string[][]) => HTMLSelectElement} */
const menu = (options) => html("select", {}, ...options.map(([value, text]) => html("option", { value }, text)));
/** @type {(...children: Child[]) => HTMLElement} */
const hint = (...children) => html("p", { class: "hint" }, ...children);
/** @type {(...children: Child[]) => HTMLElement} */
const row = (...children) => html("div", { class: "row" }, ...children);
/** @type {(label: string, command: string) => HTMLElement} */
const action = (label, command) => html("button", { type: "button", "data-command": command }, label);
/** @type {(title: string, isOpen: unknown, ...children: Child[]) => HTMLElement} */
const section = (title, isOpen, ...children) =>
  html("details", { open: Boolean(isOpen) }, html("summary", {}, title), ...children);

/** @param {NetNode} node */
function naming(node) {
  const label = node.texts.label === node.name ? "" : node.texts.label;
  return [
    field("Name", input(), node.name, nameChange(node)),
    field("Label", input("Shown in place of the name"), label, textChange(node, "label")),
  ];
}

/** @param {NetNode} node */
function placeFields(node) {
  const final = state.net.finals[0]?.find(([key]) => key === node.key)?.[1];
  return [
    html("h2", {}, "Place"),
    ...naming(node),
    row(
      field("Tokens", input("0"), node.texts.tokens, counting(textChange(node, "tokens"))),
      field("Capacity", input("None"), node.texts.capacity, counting(textChange(node, "capacity"))),
    ),
    field(
      "Tokens in the final marking",
      input("0"),
      final,
      counting((text) => withFinalTokens(state.net, node.key, text)),
    ),
  ];
}

/** @param {NetNode} node */
function transitionFields(node) {
  const { texts } = node;
  /** @type {(label: string, name: string, placeholder: string, style?: string) => HTMLElement} */
  const plain = (label, name, placeholder, style) =>
    field(label, input(placeholder, style), texts[name], textChange(node, name));
  /** @type {Change} */
  const delay = (text) => textChange(node, "delay")(/^[\d.#(]/.test(text) ? `rate ${text}` : text);
  /** @type {Change} */
  const yields = (text) => {
    const highs = text
      .split(/\s*,\s*(?![^[]*\])/)
      .filter(Boolean)
      .map((name) => index(state.net).transition.get(name));
    const below = highs.flatMap((high) => high?.key ?? []);
    return below.length < highs.length
      ? "Name transitions, with commas between."
      : replace(state.net, { nodes: [{ ...latest(node), below }] });
  };
  const highs = node.below?.map((key) => index(state.net).nodes.get(key)?.name).join(", ");
  const fairness = menu([
    ["", "None"],
    ["weak", "Weak"],
    ["strong", "Strong"],
  ]);
  const activity = menu([
    ["", "Visible"],
    ["silent", "Silent"],
  ]);
  return [
    html("h2", {}, "Transition"),
    ...naming(node),
    section(
      "Time and rate",
      texts.enabling ?? texts.firing ?? texts.frequency ?? texts.delay,
      row(
        plain("Enabling", "enabling", "0 ms"),
        plain("Firing", "firing", "0 ms"),
        plain("Frequency", "frequency", "1"),
      ),
      field("Rate", input("2 * #queue", "code"), texts.delay, delay),
      hint(prose("also `3 per s servers 2`, `weight 1`, `priority 2` or `delay uniform(1, 3)`.")),
    ),
    section(
      "Guard and action",
      texts.guard ?? texts.action,
      plain("Guard", "guard", "count < 3", "code"),
      plain("Action", "action", "count := count + 1", "code"),
      variablesField(),
    ),
    section(
      "More",
      texts.fairness || node.silent || highs,
      row(
        field("Fairness", fairness, texts.fairness, textChange(node, "fairness")),
        field("Activity", activity, node.silent ? "silent" : "", (text) => {
          return replace(state.net, { nodes: [{ ...latest(node), silent: Boolean(text) }] });
        }),
      ),
      field("Yields to", input("Transitions with priority over it"), highs, yields),
    ),
  ];
}

/** @param {Arc} arc */
function arcFields(arc) {
  const [from, to] = ends(arc)
    .flatMap((key) => index(state.net).nodes.get(key) ?? [])
    .map(shownName);
  /** @type {Change} */
  const kindChange = (text) => {
    const [kind, old] = [/** @type {ArcKind} */ (text), index(state.net).arcs.get(arc.key) ?? arc];
    if (kind !== old.kind && findArc(state.net, { ...old, kind })) return "These nodes have such an arc already.";
    const bends = (kind === "output") === (old.kind === "output") ? old.bends : old.bends.toReversed();
    const weight = kind === "reset" || Number(old.weight) === 0 ? "1" : old.weight;
    return replace(state.net, { arcs: [{ ...old, kind, bends, weight }] });
  };
  const kinds = menu(Object.entries(ARC_KINDS).map(([kind, [title]]) => [kind, title]));
  return [
    html("h2", {}, "Arc"),
    hint(`${from} → ${to}`),
    row(
      field("Kind", kinds, arc.kind, kindChange),
      arc.kind !== "reset" && field("Weight", input("1"), arc.weight, weightChange(arc)),
    ),
    hint(ARC_KINDS[arc.kind][1]),
    hint("Drag the arc to bend it, and double-click a bend to remove it."),
    arc.bends.length > 0 && row(action("Straighten", "straighten")),
  ];
}

function variablesField() {
  const control = html("textarea", {
    class: "code",
    rows: 3,
    spellcheck: "false",
    placeholder: "count = 0\nflags = [0, 0]",
  });
  return field("The net's variables", control, state.net.variables, (variables) => ({ ...state.net, variables }));
}

/** @type {(nodes: NetNode[], arcs: Arc[]) => string} */
function census(nodes, arcs) {
  const places = nodes.filter((node) => node.kind === "place").length;
  return [counted(places, "place"), counted(nodes.length - places, "transition"), counted(arcs.length, "arc")].join(
    ", ",
  );
}

function netFields() {
  const { name, nodes, arcs, ignored, variables } = state.net;
  const tips = [
    ["P", "T", "Add places and transitions"],
    ["A", "", "Drag arcs between them"],
    ["+", "−", "Change a place's tokens"],
    ["?", "", "All keys"],
  ];
  return [
    html("h2", {}, "Net"),
    hint(census(nodes, arcs)),
    field("Net's name", input(), name, (name) => ({ ...state.net, name })),
    section("Variables", variables, variablesField()),
    ignored.length > 0 && html("p", { class: "notice" }, prose(`Left out of the file's net: ${ignored.join(", ")}.`)),
    !state.readOnly &&
      html(
        "dl",
        { class: "keys" },
        ...tips.flatMap(([one, two, text]) => {
          return [html("dt", {}, html("kbd", {}, one), two && html("kbd", {}, two)), html("dd", {}, text)];
        }),
      ),
  ];
}

function draw() {
  if (isTyping) return;
  const { nodes, arcs } = selected();
  const focused = panel.contains(document.activeElement) && document.activeElement?.getAttribute("aria-label");
  if (nodes.length + arcs.length > 1) {
    const aligning = nodes.length > 1 && row(action("Align in a row", "row"), action("In a column", "column"));
    const others = row(
      nodes.length === 2 && action("Connect", "connect"),
      action("Duplicate", "duplicate"),
      action("Delete", "delete"),
    );
    fill(panel, html("h2", {}, "Selection"), hint(census(nodes, arcs)), aligning, others);
  } else if (nodes[0]) fill(panel, ...(nodes[0].kind === "place" ? placeFields : transitionFields)(nodes[0]));
  else fill(panel, ...(arcs[0] ? arcFields(arcs[0]) : netFields()));
  if (focused)
    /** @type {HTMLElement | null} */ (panel.querySelector(`[aria-label="${CSS.escape(focused)}"]`))?.focus();
}

/**
 * Edits the name that a node shows, or an arc's weight, where it is on the stage.
 * @param {NetNode | Arc} item
 */
export function renameInPlace(item) {
  const isNode = "at" in item;
  if (item.kind === "reset") return;
  const at = isNode ? add(item.at, captionOf(item).middle) : middleOf(lineOf(item.key));
  const change = !isNode
    ? weightChange(item)
    : shownName(item) === item.name
      ? nameChange(item)
      : textChange(item, "label");
  const old = isNode ? shownName(item) : item.weight;
  const control = set(input(), { id: "in-place", value: old, "aria-label": isNode ? "New name" : "New weight" });
  reveal(at);
  const [x, y] = onStage(at);
  Object.assign(control.style, { left: `${x}px`, top: `${y}px` });
  control.addEventListener("keydown", (event) => {
    if (event.key === "Escape") control.value = old;
    if (event.key !== "Escape" && event.key !== "Enter") return;
    event.stopPropagation();
    stage.focus();
  });
  control.addEventListener("blur", () => {
    const outcome = control.value === old ? state.net : change(control.value.trim());
    control.remove();
    if (typeof outcome === "string") toast(outcome);
    else commit(outcome);
  });
  stage.append(control);
  control.focus();
  control.select();
}

/** Shows what the library finds wrong with the net, and marks the node that it names. */
async function validate() {
  const checked = subject();
  const error = await currentModel().then(
    () => null,
    (error) => error,
  );
  if (checked !== subject()) return;
  const message = error instanceof Refusal ? error.message : "";
  const [, kind, name] = /(place|transition) `([^`]*)`/.exec(message) ?? [];
  const node = index(state.net)[kind === "place" ? "place" : "transition"].get(name);
  mark("faulty", node ? [node.key] : []);
  /** @param {NetNode} culprit */
  const show = (culprit) => button("Show", () => (select([culprit.key]), reveal(culprit.at, 0.8)));
  fill(byId("problem"), message && prose(message), node && show(node)).hidden = !message;
}

function describeSelection() {
  const { nodes, arcs } = selected();
  const [node, arc] = [nodes[0], arcs[0]];
  if (state.selection.size !== 1) announce(state.selection.size ? `Selected: ${census(nodes, arcs)}` : "");
  else if (node)
    announce(`${node.kind} ${shownName(node)}${node.texts.tokens ? `, tokens: ${node.texts.tokens}` : ""}`);
  else if (arc)
    announce(
      `${arc.kind} arc, ${ends(arc)
        .map((key) => index(state.net).nodes.get(key)?.name)
        .join(" to ")}`,
    );
}

let pause = 0;
watch(["net", "selection", "readOnly"], draw);
watch(["selection"], describeSelection);
watch(["net"], () => {
  clearTimeout(pause);
  pause = setTimeout(validate, PAUSE);
});
draw();
