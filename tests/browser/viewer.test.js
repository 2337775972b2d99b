// The viewer's main uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { SOUP, checkCells, settle, view } from "./support.js";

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
