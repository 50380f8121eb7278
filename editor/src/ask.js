// The Ask panel: questions, the formula field, and a card for each answer.

import { interpret } from "./answers.js";
import { complete, matching } from "./completion.js";
import { announce, button, byId, fill, html, icon, inputById, prose, set } from "./dom.js";
import { mark, showFigures } from "./marks.js";
import { index, quoted, shownName } from "./net.js";
import { showRun } from "./play.js";
import { Refusal, call, currentModel, faultOf, subject } from "./server.js";
import { state, watch } from "./store.js";
import { stage } from "./view.js";

/** @import { Answer, Light, Row } from "./answers.js" */
/** @import { Fault } from "./server.js" */
/** @typedef {{ question: string, title: string, text: string, untimed: boolean }} Question */

const PROGRESS_PERIOD = 250;
const PAUSE = 300;
const KEYWORDS = ["deadlock", "enabled(", "initial", "final", "true", "false"];

const formula = inputById("formula");
/** Each card, with the net that it is about. @type {Map<HTMLElement, string>} */
const cards = new Map();
/** @type {{ light: Light, source: HTMLElement } | null} */
let lit = null;
/** The number of the question that is running, or 0. */
let running = 0;
let lastNumber = 0;

/** Marks the cards whose net has changed, and shows the light of one that is fresh. */
function refresh() {
  for (const [card, about] of cards) {
    const isStale = about !== subject();
    card.classList.toggle("stale", isStale);
    for (const it of card.querySelectorAll(".rows button")) set(it, { disabled: isStale });
    for (const it of card.querySelectorAll("[aria-pressed]")) set(it, { "aria-pressed": String(it === lit?.source) });
  }
  const light = state.mode === "ask" && lit?.source.closest("#answers > :not(.stale)") ? lit.light : null;
  const keys = new Set(light?.keys);
  const inner = state.net.arcs.filter((arc) => keys.has(arc.place) && keys.has(arc.transition));
  mark("lit", [...keys, ...inner.map((arc) => arc.key)]);
  stage.classList.toggle("dimmed", keys.size > 0);
  showFigures(light?.figures ?? new Map());
}

/** @param {Row} row */
function rowView({ text, light, run }) {
  if (!light) return html("p", {}, prose(text));
  const toggle = () => {
    lit = lit?.source === source ? null : { light, source };
    refresh();
  };
  const source = button(text, toggle, { "aria-pressed": "false" });
  lit ??= { light, source };
  return run
    ? html(
        "div",
        { class: "row" },
        source,
        button("Step through", () => showRun(run), { class: "primary" }),
      )
    : source;
}

/**
 * @param {HTMLElement} body
 * @param {Answer} answer
 * @param {string[]} ignored
 */
function showAnswer(body, { tone, headline, lists }, ignored) {
  lit = null;
  const parts = lists.flatMap(([title, rows]) => [
    title && html("h4", {}, title),
    rows.length > 0 && html("div", { class: "rows" }, ...rows.map(rowView)),
  ]);
  const sign = tone !== "plain" && icon(tone);
  const caveat = ignored.length > 0 && html("p", { class: "hint" }, prose(`Left out: ${ignored.join(", ")}.`));
  fill(body, headline && html("p", { class: `verdict ${tone}` }, sign, prose(headline)), ...parts, caveat);
  announce(headline || lists.map(([title]) => title).join(", "));
}

/** @param {number} job */
function progressView(job) {
  const [status, start] = [html("span", {}, "Working…"), performance.now()];
  const cancel = button("Cancel", () => call("cancel", { job }));
  const view = html("div", { class: "progress" }, html("progress", { "aria-label": "Working" }), status, cancel);
  const poll = async () => {
    const now = view.isConnected && (await call("progress", {}).catch(() => null));
    const seconds = `${Math.floor((performance.now() - start) / 1000)} s`;
    status.textContent = now && now.done ? `${now.done.toLocaleString("en")} ${now.unit}, ${seconds}` : seconds;
    if (view.isConnected) setTimeout(poll, PROGRESS_PERIOD);
  };
  setTimeout(poll, PROGRESS_PERIOD);
  return view;
}

/** @param {Question} asked */
async function ask(asked) {
  const { question, title, text, untimed } = asked;
  const job = (running = lastNumber = Math.max(lastNumber + 1, Date.now()));
  const [about, body] = [subject(), html("div", {}, progressView(job))];
  const ignored = [...state.net.ignored, ...(untimed ? ["time"] : [])];
  /** @param {Element} old */
  const forget = (old) => cards.delete(/** @type {HTMLElement} */ (old)) && old.remove();
  const remove = () => {
    if (running === job) call("cancel", { job });
    forget(card);
    refresh();
  };
  const close = button(icon("close"), remove, { class: "quiet square", "aria-label": `Remove ${title}` });
  const again = html(
    "p",
    { class: "staleness" },
    "The net has changed.",
    button("Ask again", () => ask(asked)),
  );
  const heading = html("header", {}, html("h3", { class: text && "code" }, title), close);
  const card = html("article", { class: "card", "aria-label": title }, heading, again, body);
  for (const old of cards.keys()) if (old.ariaLabel === title) forget(old);
  cards.set(card, about);
  byId("answers").prepend(card);
  refresh();
  try {
    const [net, model] = [state.net, await currentModel()];
    const report = await call("ask", { model: model.id, question, text, untimed, job });
    const answer = interpret(question, report, net);
    showAnswer(body, answer, ignored);
    if (model.timed && !untimed && answer.tone === "unknown" && question !== "performance") {
      body.append(button("Ask without the times", () => ask({ ...asked, untimed: true })));
    }
  } catch (error) {
    fill(body, html("p", { class: "verdict unknown" }, icon("unknown"), prose(faultOf(error).message)));
  }
  if (running === job) running = 0;
  refresh();
}

/** @param {Fault | null} fault */
function showFault(fault) {
  const letters = [...formula.value];
  const start = (fault?.location?.column ?? 1) - 1;
  const wrong = fault?.location && html("mark", {}, fault.location.parts[1] || " ");
  fill(byId("formula-marks"), letters.slice(0, start).join(""), wrong).scrollLeft = formula.scrollLeft;
  fill(byId("formula-fault"), fault && prose(fault.message));
  set(formula, { "aria-invalid": fault && "true" });
}

/** Has the formula read, and tells whether it can be asked. */
async function parse() {
  const text = formula.value;
  if (!text.trim()) return false;
  const error = await currentModel()
    .then(({ id }) => call("parse", { model: id, text }))
    .then(
      () => null,
      (error) => error,
    );
  if (text === formula.value) showFault(error instanceof Refusal ? error : null);
  return !error;
}

/** The names that go on from the word before the caret: transitions inside `enabled(`, or else places. */
function suggestions() {
  const caret = formula.selectionStart ?? 0;
  const before = formula.value.slice(0, caret);
  const isQuoting = before.split('"').length % 2 === 0;
  const [word = "", typed = ""] = (isQuoting ? /"([^"]*)$/ : /([\p{L}_][\p{L}\p{N}_]*)$/u).exec(before) ?? [];
  if (!word || /^([AEFGRUWX]+|and|or|not)$/.test(word)) return [];
  const kind = /(enabled|fireable|fires)\s*\([^)]*$/.test(before) ? "transition" : "place";
  const { place, transition } = index(state.net);
  const nodes = [...(kind === "place" ? place : transition).values()];
  const labels = Map.groupBy(nodes, shownName);
  const names = nodes.map((node) => {
    const label = shownName(node);
    const isClear = labels.get(label)?.length === 1 && !place.has(label) && !transition.has(label);
    return {
      text: quoted(isClear ? label : node.name),
      note: label === node.name ? kind : isClear ? node.name : label,
    };
  });
  const variables = state.net.variables.match(/^[^=\n]+(?==)/gm)?.map((it) => ({ text: it.trim(), note: "variable" }));
  const groups = state.net.groups.map(([name]) => ({ text: quoted(name), note: "places" }));
  const others =
    kind === "place" ? [...(variables ?? []), ...groups, ...KEYWORDS.map((text) => ({ text, note: "" }))] : [];
  const found = matching([...names, ...others], typed, ({ text, note }) => [
    text.replace(/^"/, ""),
    ...(note === kind ? [] : [note]),
  ]);
  if (found[0]?.text === word) return [];
  return found.map(({ text, note }) => ({
    text,
    note,
    take() {
      formula.setRangeText(text, caret - word.length, caret, "end");
      changed();
    },
  }));
}

let pause = 0;
function changed() {
  showFault(null);
  clearTimeout(pause);
  // A name that is being completed is no mistake yet.
  pause = setTimeout(() => byId("formula-names").hidden && parse(), PAUSE);
}

complete(formula, byId("formula-names"), suggestions);
formula.addEventListener("input", changed);
formula.addEventListener("scroll", () => (byId("formula-marks").scrollLeft = formula.scrollLeft));
byId("formula-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = formula.value.trim();
  if (await parse()) ask({ question: "formula", title: text, text, untimed: false });
});
for (const choice of byId("questions").querySelectorAll("button")) {
  choice.addEventListener("click", () =>
    ask({ question: choice.value, title: choice.innerText, text: "", untimed: false }),
  );
}
addEventListener("pagehide", () => running && call("cancel", { job: running }));
watch(["opening"], () => {
  if (running) call("cancel", { job: running });
  cards.clear();
  fill(byId("answers"));
  refresh();
});
watch(["net", "mode", "model"], () => {
  if (cards.size) refresh();
  if (state.mode === "ask") changed();
});
