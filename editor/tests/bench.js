// How long a net takes to open, and what a frame of dragging or panning costs, at 200 and 2,000 nodes.

import { Editor, launch } from "./harness.js";

const FRAMES = 80;
const OPENINGS = 5;

/** Rows of places and transitions in turn, each joined to the next and to the row below. */
function mesh(size, isDrawn) {
  const columns = 2 * Math.round(Math.sqrt(size * 1.4) / 2);
  const [nodes, arcs] = [[], []];
  for (let at = 0; at < size; at++) {
    const [column, row] = [at % columns, Math.floor(at / columns)];
    const kind = (column + row) % 2 ? "transition" : "place";
    const graphics = isDrawn ? `<graphics><position x="${80 * column + 40}" y="${80 * row + 40}"/></graphics>` : "";
    const tokens = kind === "place" && at % 3 === 0 ? "<initialMarking><text>1</text></initialMarking>" : "";
    nodes.push(`<${kind} id="n${at}">${graphics}${tokens}</${kind}>`);
    const targets = [column + 1 < columns ? at + 1 : size, at + columns].filter((next) => next < size);
    arcs.push(...targets.map((next) => `<arc source="n${at}" target="n${next}"/>`));
  }
  return { text: `<pnml><net id="mesh">${nodes.join("")}${arcs.join("")}</net></pnml>`, middle: `n${columns * 5 + 6}` };
}

const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Milliseconds of processor time so far: of the page's own thread, and of all the browser's processes. */
async function spent([ofPage, ofBrowser]) {
  const [{ metrics }, { processInfo }] = [
    await ofPage.send("Performance.getMetrics"),
    await ofBrowser.send("SystemInfo.getProcessInfo"),
  ];
  return [
    metrics.find((it) => it.name === "ThreadTime").value * 1000,
    processInfo.reduce((sum, it) => sum + it.cpuTime * 1000, 0),
  ];
}

async function frameCost(editor, sessions, [x, y], button) {
  const { mouse } = editor.page;
  await mouse.move(x, y);
  await mouse.down({ button });
  await mouse.move(x + 60, y);
  await painted(editor.page);
  await editor.page.waitForTimeout(400);
  const before = await spent(sessions);
  // The browser answers a move once a frame has taken it.
  for (let frame = 1; frame <= FRAMES; frame++)
    await mouse.move(x + 100 * Math.cos(frame / 5), y + 100 * Math.sin(frame / 5));
  const after = await spent(sessions);
  await mouse.move(x, y);
  await mouse.up({ button });
  return after.map((time, which) => (time - before[which]) / FRAMES);
}

async function measure(browser, size) {
  const editor = new Editor(await browser.newPage({ viewport: { width: 1280, height: 720 } }));
  const figures = {};
  for (const isDrawn of [false, true]) {
    const times = [];
    editor.write("net.pnml", mesh(size, isDrawn).text);
    for (let round = 0; round < OPENINGS; round++) {
      await editor.page.goto("about:blank");
      await editor.stop();
      const start = performance.now();
      await editor.open("net.pnml");
      await painted(editor.page);
      times.push(performance.now() - start);
    }
    figures[isDrawn ? "open" : "open and lay out"] = times.sort((a, b) => a - b)[OPENINGS >> 1];
  }
  const sessions = [await editor.page.context().newCDPSession(editor.page), await browser.newBrowserCDPSession()];
  await sessions[0].send("Performance.enable");
  const { middle } = mesh(size, true);
  for (const view of ["whole net", "100%"]) {
    if (view === "100%") {
      await editor.keys("0");
      await editor.field("Find by name").fill(middle);
      await editor.keys("Enter");
      await editor.page.waitForTimeout(400);
    }
    for (const [gesture, button] of [
      ["drag", "left"],
      ["drag all", "left"],
      ["pan", "middle"],
    ]) {
      if (gesture === "drag all") await editor.keys("Control+a");
      const [own, all] = await frameCost(editor, sessions, await editor.point(middle), button);
      Object.assign(figures, { [`${gesture}, ${view}: page`]: own, [`${gesture}, ${view}: browser`]: all });
      await editor.keys("Escape");
    }
  }
  await editor.page.close();
  await editor.close();
  return figures;
}

const browser = await launch();
const [small, large] = [await measure(browser, 200), await measure(browser, 2000)];
await browser.close();
console.log(`${"milliseconds".padEnd(30)}     200   2,000   ratio`);
for (const name of Object.keys(small)) {
  const isMet = name.startsWith("open") ? large[name] <= 1000 : large[name] <= 2 * small[name];
  const cells = [small[name], large[name], large[name] / small[name]].map((it) =>
    it.toFixed(it < 100 ? 2 : 0).padStart(8),
  );
  console.log(name.padEnd(30) + cells.join("") + (isMet ? "" : "  missed"));
  if (!isMet) process.exitCode = 1;
}
