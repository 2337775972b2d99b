// Fingers, keys and typed places.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readPlace } from "../../src/cli/view/page/numbers.js";
import {
  CLOSE_UP,
  SOUP,
  checkCells,
  goTo,
  hold,
  openFile,
  serve,
  settle,
  view,
  visit,
  waitForText,
} from "./support.js";

const touch = (width, height) => ({ viewport: { width, height }, hasTouch: true, isMobile: true });

test("the count and the mark are in sight at every width, and controls fit a finger", async (t) => {
  const { url } = await serve(t, SOUP);
  for (const [width, height] of [
    [320, 640],
    [390, 844],
    [800, 1100],
    [1280, 720],
  ]) {
    const page = await visit(t, url, "", touch(width, height));
    await settle(page, `width-${width}`);
    for (const id of ["#population", "#position", "#scale", "#sampled mark"]) {
      const box = await page.locator(id).boundingBox();
      assert.ok(
        box.x >= 0 && box.x + box.width <= width && box.y + box.height <= height,
        `${id} at ${width}`,
      );
    }
    for (const control of await page.locator("button:visible, input:visible, select").all()) {
      const box = await control.boundingBox();
      assert.ok(box.width >= 44 && box.height >= 44 && box.x + box.width <= width, `a control at ${width}`);
    }
    const cutOff = await page.evaluate(() => {
      const select = document.querySelector("select");
      const given = select.offsetWidth;
      select.style.width = "auto";
      const readings = [...document.querySelectorAll(".readings span")];
      const cut = readings.filter((reading) => reading.scrollWidth > reading.clientWidth);
      return [...cut.map((reading) => reading.textContent), ...(select.offsetWidth > given ? ["speed"] : [])];
    });
    assert.deepEqual(cutOff, [], `at ${width}`);
    await page.keyboard.press("Escape");
  }
});

test("reset wins over a slow Go that follows a pattern", async (t) => {
  const board = ["--soup", "0", "--size", "1M", "--paste", "xq4_153@500000,500000"];
  const page = await view(t, board);
  await settle(page);
  const release = await hold(page, "**/api/bounds*");
  await goTo(page, "40000");
  await page.waitForSelector("#busy", { state: "visible" });
  await page.click("#reset");
  const answered = page.waitForResponse("**/api/bounds*");
  release();
  await answered;
  await page.waitForSelector("#busy", { state: "hidden" });
  assert.equal((await checkCells(page, board)).generation, 0);
});

test("going to a region fits it and outlines it", async (t) => {
  const page = await view(t, SOUP, CLOSE_UP);
  await settle(page);
  /** Whether the pixel just left of a cell is the outline's amber. */
  const isOutlined = (at, cell) =>
    page.evaluate(
      ([{ x, zoom }, cell]) => {
        const canvas = document.querySelector("canvas");
        const left = Math.round((cell - x) * 2 ** zoom + canvas.width / 2) - 1;
        return canvas.getContext("2d").getImageData(left, canvas.height / 2, 1, 1).data[0] > 230;
      },
      [at, cell],
    );
  await goTo(page, "", "1000,2000,2000x1000");
  const wide = await settle(page, "region");
  assert.deepEqual([wide.x, wide.y, wide.zoom, await isOutlined(wide, 1000)], [2000, 2500, -1, true]);
  await goTo(page, "", "1000,2500");
  assert.equal(await isOutlined(await settle(page), 1000), false);
});

test("a pinch zooms about the fingers, and so do the buttons", async (t) => {
  const page = await view(t, SOUP, "#generation=9&x=500000&y=500000&zoom=1", touch(390, 844));
  await settle(page);
  const box = await page.locator("canvas").boundingBox();
  const session = await page.context().newCDPSession(page);
  const fingers = (reach) =>
    [-reach, reach].map((x, id) => ({ id, x: box.width / 2 + x, y: box.y + box.height / 2 }));
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(30) });
  for (let reach = 35; reach <= 120; reach += 5)
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(reach) });
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  const at = await checkCells(page, SOUP, "", "pinched");
  assert.ok(at.zoom === 3 && Math.hypot(at.x - 500_000, at.y - 500_000) < 1, JSON.stringify(at));
  await page.tap("#zoom-out");
  assert.equal((await settle(page)).zoom, 2);
  await page.tap("#zoom-in");
  assert.equal((await settle(page)).zoom, 3);
});

test("keys go to the control that has the focus, and Escape cancels from anywhere", async (t) => {
  const page = await view(t, SOUP, CLOSE_UP);
  await settle(page);
  await page.press("#step", "Space");
  assert.deepEqual([(await settle(page)).generation, await page.textContent("#play")], [1, "Play"]);
  await goTo(page, "soon");
  await waitForText(page, "message", "not a whole number");
  for (const cancel of [() => page.keyboard.press("Escape"), () => page.press("#cancel", "Space")]) {
    await goTo(page, "14000");
    await page.waitForSelector("#busy", { state: "visible" });
    assert.equal(await page.evaluate(() => document.activeElement.id), "go-generation");
    assert.ok(await page.isHidden("#message"));
    await cancel();
    assert.deepEqual([(await settle(page)).generation, await page.textContent("#play")], [1, "Play"]);
  }
});

test("reset brings the pattern back into sight", async (t) => {
  const page = await view(t, ["--soup", "0.5", "--size", "50"]);
  await settle(page);
  await openFile(page, "glider.rle", "bo$2bo$3o!");
  await waitForText(page, "name", "glider");
  await goTo(page, "1M", "250,000, 250,000");
  await checkCells(page, ["-"], "bo$2bo$3o!");
  await page.click("#reset");
  assert.equal((await checkCells(page, ["-"], "bo$2bo$3o!")).generation, 0);
});

test("a place may have commas between its thousands, unless that is ambiguous", () => {
  for (const [text, place] of [
    ["500,000, 500,000", [500_000.5, 500_000.5]],
    ["(-1,000 2,500)", [-999.5, 2500.5]],
    ["100,200", [100.5, 200.5]],
    ["100,200,4x6", [102, 203]],
    ["1k , 2k, 10", [1005, 2005]],
  ])
    assert.deepEqual(readPlace(text), place);
  for (const text of ["1,000", "500,000,500,000", "7"]) assert.throws(() => readPlace(text), /Give/);
});
