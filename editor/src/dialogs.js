// Telling and asking: dialogs, banners above the stage, and passing notes.

import { button, byId, fill, html, icon, prose } from "./dom.js";
import { faultOf } from "./server.js";

/** @import { Child } from "./dom.js" */
/** @import { Fault } from "./server.js" */

/**
 * Shows a dialog, and waits for one of `choices`. The last is the one that Enter takes.
 * @template {string} Choice
 * @param {string} title
 * @param {Child[]} body
 * @param {Choice[]} choices
 * @returns {Promise<Choice | undefined>} nothing if the user backs out
 */
export function choose(title, body, choices) {
  const dialog = html("dialog", { "aria-label": title });
  const buttons = choices.map((choice) => button(choice, () => dialog.close(choice)));
  const cancel = button(choices.length ? "Cancel" : "Close", () => dialog.close(), { class: "quiet" });
  const usual = buttons.at(-1) ?? cancel;
  usual.className = "primary";
  fill(dialog, html("h2", {}, title), ...body, html("footer", {}, cancel, ...buttons));
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    usual.click();
  });
  document.body.appendChild(dialog).showModal();
  (dialog.querySelector("input") ?? /** @type {HTMLElement} */ (dialog.querySelector(".rows button") ?? usual)).focus();
  dialog.scrollTop = 0;
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(choices.find((choice) => choice === dialog.returnValue));
    });
  });
}

/**
 * A message with the line that it points at.
 * @param {Fault} fault
 */
export function faultView({ message, location }) {
  const [before, wrong, after] = location?.parts ?? [];
  const line = location && html("span", { class: "line-number" }, `line ${location.line}`);
  const excerpt = line && html("pre", {}, line, before?.trimStart(), html("mark", {}, wrong || " "), after);
  return html("div", { class: "fault" }, html("p", {}, prose(message)), excerpt);
}

/**
 * Puts up a message that stays until it is dealt with, in place of any other on that topic.
 * @param {string} topic
 * @param {Child} content nothing takes it down
 * @param {Record<string, () => unknown>} actions
 */
export function banner(topic, content, actions = {}) {
  document.getElementById(`banner-${topic}`)?.remove();
  if (!content) return;
  const buttons = Object.entries(actions).map(([label, act]) => button(label, () => attempt(act)));
  const close = button(icon("close"), () => banner(topic, null), { class: "quiet square", "aria-label": "Dismiss" });
  const attributes = { id: `banner-${topic}`, class: "banner", role: "alert" };
  byId("banners").append(html("div", attributes, html("div", {}, content), ...buttons, close));
}

/** @param {string} message */
export function toast(message) {
  const note = html("div", { class: "toast" }, prose(message));
  fill(byId("toasts"), note);
  setTimeout(() => note.remove(), 2000 + 40 * message.length);
}

/**
 * Does something for the user, and tells them if it fails.
 * @param {() => unknown} act
 */
export async function attempt(act) {
  try {
    await act();
  } catch (error) {
    toast(faultOf(error).message);
  }
}
