// Starts the page, and keeps its frame up to date.

import "./ask.js";
import { refreshButtons } from "./commands.js";
import { complete, matching } from "./completion.js";
import { attempt, banner } from "./dialogs.js";
import { button, byId, fill, html, inputById, set } from "./dom.js";
import { disk, openExample, openUpload } from "./files.js";
import { shownName } from "./net.js";
import { isUnsaved, select, state, watch } from "./store.js";
import { reveal, stage } from "./view.js";
import { resume } from "./work.js";

function drawFrame() {
  const { title, mode, readOnly, attached, tool, net } = state;
  document.title = `${isUnsaved() ? "• " : ""}${title} – placet`;
  set(document.body, { "data-mode": mode, "data-read-only": Boolean(readOnly) });
  set(fill(byId("title"), title), { title: attached && disk.file?.path });
  fill(byId("saving"), readOnly ? "Read-only" : isUnsaved() ? "Unsaved" : attached && state.base && "Saved");
  for (const name of ["draw", "play", "ask"]) byId(`${name}-panel`).hidden = name !== mode;
  byId("welcome").hidden = net.nodes.length > 0 || tool !== "select" || mode !== "draw";
  byId("read-only").hidden = !readOnly;
  const following = attached ? " Change its file, and it is reloaded." : "";
  fill(byId("read-only-reason"), `This net is read-only, as ${readOnly}.${following}`);
}

function setUpFinding() {
  const find = inputById("find");
  let adds = false;
  find.addEventListener("keydown", (event) => (adds = event.shiftKey));
  complete(find, byId("found"), () => {
    const nodes = find.value ? matching(state.net.nodes, find.value, (node) => [shownName(node), node.name]) : [];
    return nodes.map((node) => ({
      text: shownName(node),
      note: shownName(node) === node.name ? node.kind : node.name,
      take() {
        select(adds ? [...state.selection, node.key] : [node.key]);
        reveal(node.at, 0.8);
        find.value = "";
        stage.focus();
      },
    }));
  });
}

async function start() {
  const examples = await resume();
  const cards = examples.map(({ name, title, hint }) => {
    return button(html("span", {}, html("strong", {}, title), html("small", {}, hint)), () =>
      attempt(() => openExample(name)),
    );
  });
  fill(byId("examples"), ...cards);
  drawFrame();
  refreshButtons();
  stage.focus();
  set(document.body, { "data-ready": true });
}

set(document.documentElement, { "data-theme": localStorage.theme });
setUpFinding();
watch(["net", "saved", "title", "mode", "tool", "readOnly", "attached", "base"], drawFrame);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  attempt(() => openUpload(file));
});
start().catch((error) => banner("start", `The editor could not start: ${error}`));
