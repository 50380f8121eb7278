// Opening and saving, and following the file on disk.

import { attempt, banner, choose, faultView, toast } from "./dialogs.js";
import { download, html, prose } from "./dom.js";
import { stageAsSvg } from "./export.js";
import { EMPTY } from "./net.js";
import { extent } from "./scene.js";
import { Refusal, call } from "./server.js";
import { begin, isUnsaved, state, update } from "./store.js";
import { fit } from "./view.js";

/** @import { Fault, FileNames, Opened } from "./server.js" */
/** @import { State } from "./store.js" */

/** The server's file: its names, and its stamp when it was last looked at. */
export const disk = { file: /** @type {FileNames | null} */ (null), stamp: /** @type {string | null} */ (null) };
/** The losses that the user has agreed to. @type {string[]} */
let accepted = [];
/** Odd while a save is under way, during which the file's changes are our own. */
let saves = 0;

const stem = () => state.title.replace(/\.gz$/, "").replace(/\.\w+$/, "");
/** @type {(aspects: string[]) => string[][]} */
const ignoring = (aspects) => aspects.map((aspect) => ["ignore", aspect]);
/** @type {(fault: Fault) => string[]} the aspect without which the reader would take the file */
const obstacle = ({ message }) => /`--ignore (\w+)`/.exec(message)?.slice(1) ?? [];
/** @type {(items: string[]) => HTMLElement} */
const bullets = (items) =>
  html("ul", {}, ...items.slice(0, 40).map((item) => html("li", {}, prose(item))), items.length > 40 && "…");

/**
 * @param {Opened} opened
 * @param {Partial<State>} changes
 * @param {boolean} isReload
 */
function show({ document: net, readOnly, model }, changes, isReload = false) {
  const wasEmpty = !state.net.nodes.length;
  accepted = [];
  banner("file", null);
  banner("restored", null);
  const opening = state.opening + Number(!isReload);
  begin(
    { net, saved: net, readOnly, model, opening, ...changes },
    isReload && !wasEmpty && !readOnly && !state.readOnly,
  );
  if (!isReload || wasEmpty) fit(extent());
}

/**
 * Shows a net that is not the file's. It takes the place of an empty one in that file, though.
 * @param {Opened} opened
 * @param {string} title
 */
function showOther(opened, title) {
  const fills = state.attached && !state.net.nodes.length && !state.base && !opened.readOnly;
  show(opened, fills ? { saved: null, mode: "draw" } : { title, attached: false, base: null, mode: "draw" });
}

async function mayReplace() {
  if (!isUnsaved() || !state.net.nodes.length) return true;
  const choice = await choose(
    "Save your changes first?",
    [html("p", {}, `${state.title} has unsaved changes.`)],
    ["Discard", "Save"],
  );
  if (choice === "Save") await save();
  return choice === "Discard" || !isUnsaved();
}

/**
 * Shows the server's file as it is now.
 * @param {{ ignore?: string[], ifChanged?: boolean }} options
 */
export async function openFile({ ignore = state.ignore, ifChanged = false } = {}) {
  const before = saves;
  const { stamp, digest, opened, fault } = await call("file", {}, ignoring(ignore));
  if (ifChanged && (saves !== before || !state.attached)) return;
  const title = disk.file?.name ?? "";
  disk.stamp = stamp;
  if (ifChanged && digest === state.base && !fault) return banner("file", null);
  if (fault) {
    const without = obstacle(fault).map((aspect) => [
      `Open without ${aspect}`,
      () => openFile({ ignore: [...ignore, aspect] }),
    ]);
    const content = html("div", {}, html("strong", {}, `${title} cannot be read.`), faultView(fault));
    banner("file", content, isUnsaved() ? {} : Object.fromEntries(without));
    if (!state.net.nodes.length) update({ title, attached: true });
  } else if (ifChanged && !opened) {
    banner("file", `${title} is gone from the disk, or empty.`, state.readOnly ? {} : { "Save it again": save });
  } else if (ifChanged && isUnsaved()) {
    banner("file", `${title} has changed on disk, and you have unsaved changes.`, { "Load from disk": openFile });
  } else {
    const blank = { document: EMPTY, readOnly: null, model: null };
    show(opened ?? blank, { title, attached: true, base: digest, ignore }, state.attached);
    if (ifChanged) toast(`Reloaded \`${title}\``);
  }
}

/** @param {string | null} stamp the file's, as the server sees it now */
export async function followFile(stamp) {
  if (state.attached && saves % 2 === 0 && stamp !== disk.stamp) await openFile({ ifChanged: true });
}

export async function revert() {
  if (await mayReplace()) await openFile();
}

export async function openBlank() {
  if (await mayReplace()) showOther({ document: EMPTY, readOnly: null, model: null }, "Untitled");
}

/** @param {string} name */
export async function openExample(name) {
  const opened = await call("example", { name });
  if (await mayReplace()) showOther(opened, name);
}

export async function openCopy() {
  if (state.model) showOther(await call("copy", { model: state.model.id }), `${stem()}-copy`);
}

/**
 * @param {File} file
 * @param {string[]} ignore
 * @returns {Promise<void>}
 */
export async function openUpload(file, ignore = []) {
  try {
    const isWork = file.name.endsWith(".placet.json");
    const opened = isWork
      ? { document: JSON.parse(await file.text()), readOnly: null, model: null }
      : await call("upload", file, [["name", file.name], ...ignoring(ignore)]);
    if (isWork && opened.document?.version !== 1) throw new Refusal({ message: "this is no net of this editor" });
    if (await mayReplace()) showOther(opened, file.name);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const without = obstacle(error).map((aspect) => `Open without ${aspect}`);
    if (await choose(`${file.name} cannot be read`, [faultView(error)], without)) {
      await openUpload(file, [...ignore, ...obstacle(error)]);
    }
  }
}

export function pickFile() {
  const picker = html("input", { type: "file" });
  picker.addEventListener("change", () => attempt(() => picker.files?.[0] && openUpload(picker.files[0])));
  picker.click();
}

/**
 * Saves, after asking about whatever the server says would be lost.
 * @param {string} [name] of a new file
 * @returns {Promise<void>}
 */
async function write(name) {
  const ELSEWHERE = "Save to a new file…";
  let { base } = state;
  for (;;) {
    const { net, title } = state;
    saves += 1;
    const reply = await call("save", { document: net, base, accepted, name }).finally(() => (saves += 1));
    if (reply.saved) {
      Object.assign(disk, { file: reply.saved, stamp: reply.stamp });
      update({ saved: net, base: reply.digest, attached: true, title: reply.saved.name, ignore: [] });
      banner("file", null);
      banner("restored", null);
      return toast(`Saved \`${reply.saved.name}\``);
    }
    const choice = reply.losses
      ? await choose(
          `Saving ${name ?? title} leaves out`,
          [bullets(reply.losses)],
          name ? ["Save anyway"] : ["Save anyway", ELSEWHERE],
        )
      : await choose(
          `${title} has changed on disk`,
          [html("p", {}, "Saving would overwrite those changes.")],
          ["Overwrite", ELSEWHERE],
        );
    if (!choice) return;
    if (choice === ELSEWHERE) return saveAs();
    [base, accepted] = [reply.conflict ?? base, [...accepted, ...(reply.losses ?? [])]];
  }
}

export async function save() {
  if (!state.attached) return saveAs();
  try {
    await write();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (await choose(`${state.title} was not saved`, [faultView(error)], ["Save to a new file…"])) await saveAs();
  }
}

export async function saveAs() {
  const isTaken = disk.file?.name === `${stem()}.pnml`;
  const input = html("input", { value: `${stem()}${isTaken ? "-copy" : ""}.pnml`, spellcheck: "false" });
  const folder = disk.file ? `Beside ${disk.file.path}` : "In the folder where the editor was started";
  const body = [
    html("label", { class: "field" }, html("span", {}, "File name"), input),
    html("p", { class: "hint" }, folder),
  ];
  for (let fault = null; await choose("Save as PNML", [...body, fault], ["Save"]);) {
    try {
      return await write(input.value.trim().replace(/(\.pnml)?$/, ".pnml"));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fault = faultView(error);
    }
  }
}

export async function downloadPnml() {
  const { text, losses } = await call("export", { document: state.net });
  if (losses.length && !(await choose("The download leaves out", [bullets(losses)], ["Download anyway"]))) return;
  download(`${stem()}.pnml`, text);
}

export const downloadSvg = () => download(`${stem()}.svg`, stageAsSvg());
/** Needs no server, and takes a net that has mistakes. */
export const downloadWork = () => download(`${stem()}.placet.json`, JSON.stringify(state.net));
