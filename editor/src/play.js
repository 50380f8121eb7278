// The Play panel: the token game, and stepping through a run that an answer gave.

import { choose } from "./dialogs.js";
import { announce, button, byId, counted, fill, html, inputById, prose, set } from "./dom.js";
import { mark, showFiring, withArcs } from "./marks.js";
import { nodeCalled, shownName, wording } from "./net.js";
import { showTokens } from "./scene.js";
import { call, currentModel, faultOf, subject } from "./server.js";
import { state, update, watch } from "./store.js";
import { reveal } from "./view.js";

/** @import { NetNode } from "./net.js" */
/** @import { Frame } from "./server.js" */
/** @typedef {{ steps: string[], loopStart?: number, title?: string }} Script it has a title if it is an answer's */

/** How many steps or transitions a list shows at a time. */
const LISTED = 200;

/** @type {Script} */
let script = { steps: [] };
/** How many steps have been fired. In a loop that may be more than the script has. */
let fired = 0;
/** @type {Frame | null} */
let frame = null;
let [playedSubject, remark, fault] = ["", "", ""];
let isRunning = false;
/** Moves wait for each other, so that none is lost however fast they come. */
let queue = Promise.resolve();

const loopLength = () => script.steps.length - (script.loopStart ?? script.steps.length);
/** @param {number} count */
function positionAfter(count) {
  const start = script.steps.length - loopLength();
  return count < start || !loopLength() ? count : start + ((count - start) % loopLength());
}
/** @type {(count: number) => string | undefined} */
const stepAfter = (count) => script.steps[positionAfter(count)];
/** @param {number} count */
const firstSteps = (count) => Array.from({ length: count }, (_, step) => stepAfter(step) ?? "");
/** @param {string} step */
const nodeOf = (step) => nodeCalled(state.net, "transition", step);
/** @param {string[]} steps */
const keysOf = (steps) => steps.flatMap((step) => nodeOf(step)?.key ?? []);
/** @param {string} step */
const worded = (step) => wording(state.net, "transition", step);
/** @type {(node: NetNode) => string[]} its enabled bindings, and any transitions that it covers */
const bindings = (node) =>
  frame?.enabled.filter((step) => nodeOf(step)?.at.every((it, axis) => it === node.at[axis])) ?? [];
const pace = () => 1600 * 0.6 ** Number(inputById("speed").value);

/** @param {NetNode} node */
export const isEnabled = (node) => bindings(node).length > 0;

/** @param {() => Promise<void> | void} move */
function enqueue(move) {
  queue = queue
    .then(() => ((fault = ""), move()))
    .catch((error) => {
      [fault, isRunning] = [faultOf(error).message, false];
    })
    .then(draw);
  return queue;
}

/** @param {number} count */
async function goTo(count) {
  const model = await currentModel();
  frame = await call("play", { model: model.id, steps: firstSteps(count) });
  fired = count;
  if (model.timed || model.stochastic) remark = `${model.timed ? "Times" : "Rates"} play no part here.`;
}

/** @param {string} step */
async function advance(step) {
  frame = await call("play", { model: (await currentModel()).id, state: frame?.state, steps: [step] });
  if (step !== stepAfter(fired)) {
    script = script.title ? { steps: firstSteps(fired) } : script;
    script.steps.splice(fired, Infinity, step);
  }
  fired += 1;
  const node = nodeOf(step);
  if (node) showFiring(node, Math.min(500, pace()));
  if (node && script.title) reveal(node.at);
  if (!isRunning) announce(`Fired ${worded(step)}`);
}

/** @param {string} step */
const fire = (step) => enqueue(() => (frame?.enabled.includes(step) ? advance(step) : undefined));

/** @param {NetNode} node */
export async function fireNode(node) {
  await queue;
  const steps = bindings(node);
  if (steps.length === 1) fire(steps[0]);
  if (steps.length < 2) return;
  const rows = steps.slice(0, LISTED).map((step) => {
    const choice = button(step, () => (choice.closest("dialog")?.close(), fire(step)));
    return choice;
  });
  choose(`Fire ${shownName(node)} as`, [html("div", { class: "rows" }, ...rows)], []);
}

export const rewind = () => enqueue(() => ((isRunning = false), goTo(0)));
export const back = () => enqueue(() => ((isRunning = false), goTo(Math.max(0, fired - 1))));

/** Takes the script's next step, or past its end a random one. An answer's run just ends. */
export function forward() {
  return enqueue(async () => {
    const choices = script.title ? [] : (frame?.enabled ?? []);
    const step = stepAfter(fired) ?? choices[Math.floor(Math.random() * choices.length)];
    if (step !== undefined) await advance(step);
    isRunning &&= canGoOn();
  });
}

const canGoOn = () => stepAfter(fired) !== undefined || Boolean(!script.title && frame?.enabled.length);

let timer = 0;
export function toggleRunning() {
  const tick = async () => {
    if (isRunning) await forward();
    clearTimeout(timer);
    if (isRunning) timer = setTimeout(tick, pace());
  };
  isRunning = !isRunning;
  draw();
  tick();
}

/** @param {Script} next */
function load(next) {
  [playedSubject, frame] = [subject(), null];
  enqueue(() => {
    [script, frame, fired, remark, isRunning] = [next, null, 0, "", false];
    return goTo(0);
  });
}

/** @param {Script} run */
export function showRun(run) {
  load({ ...run, steps: [...run.steps] });
  update({ mode: "play", tool: "select", selection: new Set() });
  byId("forward").focus();
}

function stepRows() {
  const { steps } = script;
  const [start, next] = [steps.length - loopLength(), positionAfter(fired)];
  const first = Math.max(0, Math.min(next - LISTED / 2, steps.length - LISTED));
  const rows = steps.slice(first, first + LISTED).map((step, row) => {
    const at = first + row;
    const words = html("span", {}, html("small", {}, String(at + 1)), worded(step));
    const attributes = { class: at < next ? "done" : null, "aria-current": at === next && "step", "data-step": at };
    return button(words, () => enqueue(() => goTo(at + 1)), attributes);
  });
  const loop = rows.splice(Math.max(0, start - first));
  const round = fired >= steps.length && loop.length ? `, round ${1 + Math.floor((fired - start) / loopLength())}` : "";
  const heading = html("h4", {}, `Repeats for ever${round}`);
  return [...rows, loop.length > 0 && html("div", { class: "cycle" }, heading, ...loop)];
}

function draw() {
  const shown = state.mode === "play" && playedSubject === subject() ? frame : null;
  const places = state.net.nodes.filter((node) => node.kind === "place");
  const next = shown && script.title ? stepAfter(fired) : undefined;
  showTokens(new Map(shown?.places.map((tokens, at) => [places[at]?.key, tokens])));
  mark("enabled", keysOf(shown?.enabled ?? []));
  mark("next", keysOf(next === undefined ? [] : [next]));
  mark("loop", withArcs(state.net, keysOf(shown && loopLength() ? script.steps.slice(-loopLength()) : [])));
  if (state.mode !== "play") return;

  const focused = document.activeElement;
  const list = focused?.closest("#enabled, #steps");
  const position = [...(list?.querySelectorAll("button") ?? [])].findIndex((it) => it === focused);
  const enabled = shown?.enabled ?? [];
  const isDead = Boolean(shown && !enabled.length && state.net.nodes.length);
  fill(byId("run-title"), script.title ?? "Play");
  fill(byId("run-status"), `${fired ? `After ${counted(fired, "step")}` : "At the start"}. ${remark}`);
  fill(byId("run-end"), fault ? prose(fault) : isDead && "Deadlock: no transition is enabled.").hidden =
    !fault && !isDead;
  set(byId("running"), { "aria-pressed": String(isRunning) });
  fill(byId("enabled"), ...enabled.slice(0, LISTED).map((step) => button(worded(step), () => fire(step))));
  const values = shown?.variables.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  fill(byId("values"), ...(values ?? []));
  fill(byId("steps"), ...stepRows());
  const current = byId("steps").querySelector("[aria-current]") ?? byId("steps").lastElementChild;
  current?.scrollIntoView({ block: "nearest" });
  const buttons = [...(list?.querySelectorAll("button") ?? [])];
  if (list) (buttons[position] ?? buttons[0] ?? byId("back")).focus();
}

watch(["mode", "net", "model"], () => {
  isRunning &&= state.mode === "play";
  if (state.mode === "play" && playedSubject !== subject()) load({ steps: [] });
  if (frame || state.mode === "play") draw();
});
