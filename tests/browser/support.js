// Drives the viewer in Chromium, and checks the cells on its canvas against the engine's.
// ROWLIFE and CHROMIUM name the two programs. SCREENSHOTS names a folder to leave pictures in.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const rowlife =
  process.env.ROWLIFE ?? fileURLToPath(new URL("../../target/debug/rowlife", import.meta.url));
const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

export const SOUP = ["--soup", "0.5", "--seed", "7", "--size", "1M"];

export const CLOSE_UP = "#generation=0&x=500000&y=500000&zoom=3";

export async function serve(t, board) {
  const server = spawn(rowlife, ["view", ...board, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => server.kill());
  return { server, url: (await once(server.stdout, "data")).toString().trim() };
}

export async function visit(t, url, address = "", device = { viewport: { width: 1280, height: 720 } }) {
  const page = await browser.newPage(device);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error));
  page.on(
    "request",
    (request) => request.url().startsWith(new URL(url).origin) || problems.push(request.url()),
  );
  t.after(() => (assert.deepEqual(problems, []), page.close()));
  await page.goto(url + address);
  return page;
}

export async function view(t, board, address, device) {
  return visit(t, (await serve(t, board)).url, address, device);
}

export async function goTo(page, generation, place = "") {
  await page.fill("#go-place", place);
  await page.fill("#go-generation", generation);
  await page.keyboard.press("Enter");
}

/**
 * Keeps some requests from the server, however fast it is, until the function that this returns is called.
 * A request is held only if `shouldHold` is true when it is made.
 */
export async function hold(page, requests, shouldHold = () => true) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(requests, async (route) => {
    if (await shouldHold()) await released;
    await route.continue();
  });
  return release;
}

export const openFile = (page, name, bytes) =>
  page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(bytes) });

export const waitForText = (page, id, text) =>
  page.waitForFunction(([id, text]) => document.getElementById(id).textContent.includes(text), [id, text]);

/** Waits for the picture and the address to catch up, and returns the address. */
export async function settle(page, name) {
  await page.waitForSelector('canvas[aria-busy="false"]', { timeout: 120_000 });
  await page.waitForTimeout(250);
  if (name && process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  const address = new URLSearchParams(new URL(page.url()).hash.slice(1));
  return Object.fromEntries([...address].map(([key, value]) => [key, Number(value)]));
}

/** Compares the 24×16 cells at the centre of the canvas with the engine's. */
export async function checkCells(page, board, input, name) {
  const at = await settle(page, name);
  const [left, top] = [Math.floor(at.x) - 12, Math.floor(at.y) - 8];
  const drawn = await page.evaluate(
    ([{ x, y, zoom }, left, top]) => {
      const canvas = document.querySelector("canvas");
      const pixel = (cell, centre, side) => Math.floor((cell + 0.5 - centre) * 2 ** zoom + side / 2);
      const green = (i, j) =>
        canvas
          .getContext("2d")
          .getImageData(pixel(left + i, x, canvas.width), pixel(top + j, y, canvas.height), 1, 1).data[1];
      const row = (_, j) =>
        Array.from({ length: 24 }, (_, i) => (green(i, j) > 128 ? "#" : ".")).join("") + "\n";
      return Array.from({ length: 16 }, row).join("");
    },
    [at, left, top],
  );
  const run = [
    "run",
    ...board,
    "-n",
    `${at.generation}`,
    `--region=${left},${top},24x16`,
    "-o",
    "-",
    "--to",
    "txt",
    "-q",
  ];
  assert.equal(drawn, execFileSync(rowlife, run, { input }).toString());
  assert.ok(drawn.includes("#"), "the comparison should hold a live cell");
  assert.equal(await page.textContent("#generation"), at.generation.toLocaleString("en"));
  return at;
}
