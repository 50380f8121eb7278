// Keeping the work: each change goes to the server, which gives it back after a reload or a restart.

import { banner, choose } from "./dialogs.js";
import { html, prose } from "./dom.js";
import { disk, downloadWork, followFile, openFile } from "./files.js";
import { EMPTY } from "./net.js";
import { extent } from "./scene.js";
import { Refusal, call } from "./server.js";
import { begin, isUnsaved, state, watch } from "./store.js";
import { fit } from "./view.js";

/** @import { Net } from "./net.js" */
/** @import { State } from "./store.js" */
/**
 * It has no document if the file has that.
 * @typedef {Partial<Pick<State, "title" | "attached" | "base" | "ignore" | "readOnly" | "model">>
 *   & { unsaved: boolean, document?: Net }} Work
 */

const POLL_PERIOD = 700;
/** Holds, across a reload, a change that was still on its way. */
const UNSENT = `unsent ${location.pathname}`;

let revision = 0;
/** The work as the server has it. */
let kept = "";
let isSending = false;
let isLoading = true;
/** Whether another tab has changed the work while this one did. */
let isContested = false;

/** @returns {Work} */
function currentWork() {
  const { net, title, attached, base, ignore, readOnly, model } = state;
  if (attached && !isUnsaved()) return { unsaved: false, attached, ignore };
  return { unsaved: isUnsaved(), document: net, title, attached, base, ignore, readOnly, model };
}

const isKept = () => kept === JSON.stringify(currentWork());

async function send() {
  if (isSending || isLoading || isContested) return;
  isSending = true;
  try {
    while (!isContested && !isKept()) {
      const work = currentWork();
      const reply = await call("keep", { revision, work });
      revision = reply.revision;
      if (reply.kept) kept = JSON.stringify(work);
      else contest();
    }
    banner("keeping", null);
  } catch (error) {
    if (error instanceof Refusal) banner("keeping", prose(`your unsaved work is not being kept: ${error.message}`));
    kept = "";
  }
  isSending = false;
}

async function contest() {
  isContested = true;
  const body = html(
    "p",
    {},
    "Only one of the two can be kept. If you take the other tab's, Undo brings this one back.",
  );
  const choice = await choose(
    "The net has changed in another tab too",
    [body],
    ["Keep this one", "Take the other tab's"],
  );
  if (choice !== "Keep this one") await load();
  isContested = false;
  send();
}

/** @param {Work | null} work */
async function adopt(work) {
  if (!work?.document) return disk.file ? openFile({ ignore: work?.ignore }) : undefined;
  const { unsaved, document: net, ...rest } = work;
  const wasEmpty = !state.net.nodes.length;
  begin({ ...rest, net, saved: unsaved ? null : net }, !wasEmpty && !state.readOnly && !work.readOnly);
  if (wasEmpty) fit(extent());
}

/** Takes over the work that the server has. */
async function load() {
  isLoading = true;
  try {
    const start = await call("start", {});
    [disk.file, revision] = [start.file, start.revision];
    await adopt(start.work);
    kept = JSON.stringify(currentWork());
    return start;
  } finally {
    isLoading = false;
  }
}

/** Edits would go nowhere, so the page takes none. */
async function stopped() {
  const fate = isKept()
    ? "Your work is kept."
    : "Your last changes did not reach it, so download them, and open that file later.";
  const body = html("p", {}, prose(`${fate} Run \`placet edit\` again to go on.`));
  if (await choose("The editor has stopped", [body], isKept() ? [] : ["Download"])) downloadWork();
}

async function poll() {
  try {
    const before = revision;
    const status = await call("status", {});
    const isBehind = status.revision !== revision && revision === before && !isSending && !isContested;
    if (isBehind && isKept()) await load();
    else if (!kept) await send();
    await followFile(status.stamp);
  } catch (error) {
    // A page that is being left has its requests broken off.
    await new Promise((resolve) => setTimeout(resolve, POLL_PERIOD));
    if (!(error instanceof Refusal)) await call("status", {}).catch(stopped);
  }
  setTimeout(poll, POLL_PERIOD);
}

/** Shows the work or the file, and from then on keeps each change. */
export async function resume() {
  const start = await load();
  const unsent = sessionStorage.getItem(UNSENT);
  sessionStorage.removeItem(UNSENT);
  if (unsent) await adopt(JSON.parse(unsent));
  if (isUnsaved() && start.revision === 0) {
    const discard = () => (disk.file ? openFile() : begin({ net: EMPTY, saved: EMPTY, title: "Untitled" }, true));
    banner("restored", "Your unsaved work is back.", { "Discard it": () => (banner("restored", null), discard()) });
  }
  watch(["net", "saved", "title", "attached", "base"], send);
  addEventListener("pagehide", () => isKept() || sessionStorage.setItem(UNSENT, JSON.stringify(currentWork())));
  addEventListener("beforeunload", (event) => isKept() || event.preventDefault());
  send();
  poll();
  return start.examples;
}
