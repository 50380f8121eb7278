// Starts `placet edit` and a browser on it. PLACET names the command, and CHROMIUM the browser.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
const PLACET = resolve(process.env.PLACET ?? join(ROOT, "target/debug/placet"));

export const example = (name) => readFileSync(join(ROOT, "examples/nets", name), "utf8");

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A server in a folder of its own, with a page on it. */
export class Editor {
  folder = mkdtempSync(join(tmpdir(), "placet-editor-"));
  errors = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 20_000));
    page.on("pageerror", (error) => this.errors.push(error));
    page.on("console", (line) => /Content Security/.test(line.text()) && this.errors.push(line.text()));
    // Listening only once a file is wanted would be too late.
    page.on("filechooser", () => {});
    page.on("dialog", (dialog) => dialog.accept());
  }

  async serve(...options) {
    const env = { ...process.env, PLACET_STATE_DIR: join(this.folder, "state") };
    this.server = spawn(PLACET, ["edit", "--no-open", ...options], {
      cwd: this.folder,
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    [this.address] = await once(createInterface(this.server.stdout), "line");
  }

  async visit() {
    await this.page.goto(this.address);
    await this.page.waitForFunction(() => "ready" in document.body.dataset);
  }

  /** Starts on a file called `name`, which is first written if there is a `text`. */
  async open(name, text, ...options) {
    if (text !== undefined) this.write(name, text);
    await this.serve(...(name ? [name] : []), ...options);
    await this.visit();
  }

  async stop() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  async close() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  write = (name, text) => writeFileSync(join(this.folder, name), text);
  read = (name) => readFileSync(join(this.folder, name), "utf8");
  /** What a file means, in the `.pn` language. */
  meaning = (name) => this.convert(name, "-", "--to", "pn");
  /** The same after `convert` has made it PNML, where a place and a transition cannot share a name. */
  throughPnml = (name) => this.convert(name, "converted.pnml") + this.meaning("converted.pnml");
  convert = (...words) => execFileSync(PLACET, ["convert", ...words], { cwd: this.folder, stdio: "pipe" }).toString();

  button = (name) => this.page.getByRole("button", { name, exact: true });
  field = (name) => this.page.getByLabel(name, { exact: true });
  sees = (text) => this.page.getByText(text).filter({ visible: true }).first().waitFor();
  node = (name) => this.page.locator(`.node[data-name=${JSON.stringify(name)}]`);
  names = (selector) => this.page.$$eval(selector, (all) => all.map((it) => it.dataset.name).sort());
  /** All shapes and texts on the stage, with their positions. */
  picture = () =>
    this.page.$$eval(".node > *, .arc > *", (all) =>
      all
        .map((it) => it.outerHTML)
        .sort()
        .join("\n"),
    );
  count = (selector) => this.page.locator(selector).count();

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** A point of the window, or the middle of the node with this name. */
  async point(target) {
    if (Array.isArray(target)) return target;
    return this.node(target)
      .locator(".shape")
      .evaluate((shape) => {
        const box = shape.getBoundingClientRect();
        return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
      });
  }

  async click(target, options) {
    await this.page.mouse.click(...(await this.point(target)), options);
  }

  async drag(from, to) {
    const [start, end] = [await this.point(from), await this.point(to)];
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 2 });
    await this.page.mouse.up();
  }

  /** The text that an entry of the File menu downloads. */
  async download(entry) {
    const download = this.page.waitForEvent("download");
    await this.button("File").click();
    await this.page.locator("#file-menu").getByText(entry).click();
    return readFileSync(await (await download).path(), "utf8");
  }

  /** Saves, agrees to any loss, and waits until that is done. */
  async save(key = "Control+s") {
    await this.keys(key);
    const [question, done] = [this.button("Save anyway"), this.page.locator(".toast", { hasText: "Saved" })];
    await question.or(done).first().waitFor();
    if (await question.count()) await question.click();
    await this.page.locator("#saving", { hasText: /^Saved$/ }).waitFor();
    await done.evaluate((toast) => toast.remove());
  }
}
