// A list of suggestions under a text field.

import { fill, html, set } from "./dom.js";

/** @typedef {{ text: string, note: string, take: () => void }} Suggestion */

const MOST_SHOWN = 8;

/**
 * Those of `all` in whose texts `typed` occurs, and first those that start with it.
 * @template T
 * @param {T[]} all
 * @param {string} typed
 * @param {(item: T) => string[]} texts
 */
export function matching(all, typed, texts) {
  const wanted = typed.toLowerCase();
  /** @param {string} text */
  const rank = (text) => [text === wanted, text.startsWith(wanted), text.includes(wanted), true].indexOf(true);
  const ranked = all.map((item) => ({ item, rank: Math.min(...texts(item).map((text) => rank(text.toLowerCase()))) }));
  const found = ranked.filter(({ rank }) => rank < 3).sort((a, b) => a.rank - b.rank);
  return found.slice(0, MOST_SHOWN).map(({ item }) => item);
}

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 * @param {() => Suggestion[]} suggest
 */
export function complete(input, list, suggest) {
  /** @type {Suggestion[]} */
  let shown = [];
  let active = 0;

  /** @type {(suggestions: Suggestion[], first?: number) => void} */
  function show(suggestions, first = 0) {
    [shown, active] = [suggestions, first];
    const rows = shown.map(({ text, note }, row) => {
      const attributes = { id: `${list.id}-${row}`, role: "option", "aria-selected": String(row === active) };
      const option = html("li", attributes, html("span", {}, text), html("small", {}, note));
      option.addEventListener("mousedown", (event) => take(row, event));
      return option;
    });
    fill(list, ...rows).hidden = !rows.length;
    set(input, { "aria-expanded": String(!list.hidden), "aria-activedescendant": rows[active]?.id });
  }

  /** @type {(row: number, event: Event) => void} */
  function take(row, event) {
    event.preventDefault();
    const chosen = shown[row];
    show([]);
    chosen.take();
  }

  set(input, { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id });
  show([]);
  input.addEventListener("input", () => show(suggest()));
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    if (!shown.length) return;
    if (event.key === "Enter" || (event.key === "Tab" && !event.shiftKey)) take(active, event);
    else if (event.key === "Escape") show([]);
    else if (event.key === "ArrowDown") show(shown, (active + 1) % shown.length);
    else if (event.key === "ArrowUp") show(shown, (active + shown.length - 1) % shown.length);
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}
