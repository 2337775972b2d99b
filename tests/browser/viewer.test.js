// Drives the viewer in Chromium, and checks the cells on its canvas against the engine's.
// ROWLIFE and CHROMIUM name the two programs. SCREENSHOTS names a folder to leave pictures in.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const rowlife = process.env.ROWLIFE ?? fileURLToPath(new URL("../../target/debug/rowlife", import.meta.url));
const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

const SOUP = ["--soup", "0.5", "--seed", "7", "--size", "1M"];

async function view(t, board, address = "") {
  const server = spawn(rowlife, ["view", ...board, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => server.kill());
  const url = (await once(server.stdout, "data")).toString().trim();
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(request.url()));
  t.after(() => (assert.deepEqual(problems, []), page.close()));
  await page.goto(url + address);
  return page;
}

/** Waits for the picture and the address to catch up, and returns the address. */
async function settle(page, name) {
  await page.waitForSelector('canvas[aria-busy="false"]', { timeout: 120_000 });
  await page.waitForTimeout(250);
  if (name && process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  const address = new URLSearchParams(new URL(page.url()).hash.slice(1));
  return Object.fromEntries([...address].map(([key, value]) => [key, Number(value)]));
}

/** Compares the 24×16 cells at the centre of the canvas with the engine's. */
async function checkCells(page, board, input, name) {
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

test("a trillion cells can be zoomed, panned and played", async (t) => {
  const page = await view(t, SOUP);
  let at = await settle(page, "whole");
  assert.ok(await page.isVisible("#sampled"));

  await page.mouse.move(700, 300);
  const pointed = (await page.textContent("#position")).split(", ").map(Number);
  for (let zoom = at.zoom; zoom < 4; zoom++) await page.mouse.wheel(0, -100);
  at = await checkCells(page, SOUP, "", "cells");
  assert.equal(at.zoom, 4);
  assert.equal(await page.textContent("#position"), pointed.join(", "), "the cell under the cursor stays");
  assert.ok(await page.isHidden("#sampled"));

  await page.mouse.down();
  await page.mouse.move(540, 380, { steps: 4 });
  await page.mouse.up();
  const panned = await checkCells(page, SOUP);
  assert.deepEqual([panned.x - at.x, panned.y - at.y], [10, -5]);

  await page.keyboard.press("Space");
  await page.waitForFunction(() => Number(document.getElementById("generation").textContent) > 8);
  await page.keyboard.press("Space");
  const played = await checkCells(page, SOUP);
  await page.click("#step");
  assert.equal((await checkCells(page, SOUP)).generation, played.generation + 1);

  await page.fill("#go-generation", "200");
  await page.fill("#go-place", "500k, 250000");
  await page.keyboard.press("Enter");
  const there = await checkCells(page, SOUP, "", "ash");
  assert.deepEqual([there.generation, Math.floor(there.x), Math.floor(there.y)], [200, 500_000, 250_000]);
  await page.reload();
  assert.deepEqual(await checkCells(page, SOUP), there);
  await page.fill("#go-place", "1000,2000,12x6");
  await page.keyboard.press("Enter");
  const example = await checkCells(page, SOUP);
  assert.deepEqual([example.x, example.y], [1006, 2003]);
  await page.click("#reset");
  assert.equal((await checkCells(page, SOUP)).generation, 0);
});

test("a slow view shows progress and can be cancelled", async (t) => {
  const page = await view(t, SOUP, "#generation=0&x=500000&y=500000&zoom=3");
  await settle(page);
  await page.fill("#go-generation", "12000");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#busy", { state: "visible" });
  await page.click("#cancel");
  assert.equal((await checkCells(page, SOUP)).generation, 0);
});

test("a pattern can be opened or dropped, and its words are never markup", async (t) => {
  const page = await view(t, ["--soup", "0.5", "--size", "50"]);
  await settle(page);
  const markup = '<img src=x onerror="document.title=1">';
  const acorn = `#C ${markup}\nx = 7, y = 3\nbo$3bo$2o2b3o!`;
  await page.setInputFiles("#file", {
    name: `${markup}.rle`,
    mimeType: "text/plain",
    buffer: Buffer.from(acorn),
  });
  await page.waitForFunction(() => document.getElementById("name").textContent.endsWith(".rle"));
  await checkCells(page, ["-"], acorn);
  assert.deepEqual([await page.textContent("#comments"), await page.locator("img").count()], [markup, 0]);

  await page.fill("#go-generation", "5206");
  await page.keyboard.press("Enter");
  await settle(page);
  await page.click("#fit");
  await page.waitForFunction(() => document.getElementById("population").textContent === "633 alive");
  await settle(page, "acorn");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  assert.equal(readFileSync(await download.path()).toString("latin1", 1, 4), "PNG");

  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["x = 1, y = 1\n3%!"], "broken.rle"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  await page.waitForSelector("#message", { state: "visible" });
  assert.match(await page.textContent("#message"), /^broken\.rle: line 2, column 2/);
});
