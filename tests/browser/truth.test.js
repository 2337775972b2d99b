// The viewer never shows a false picture.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { fileURLToPath } from "node:url";
import { test } from "node:test";
import {
  CLOSE_UP,
  SOUP,
  checkCells,
  goTo,
  hold,
  openFile,
  rowlife,
  serve,
  settle,
  view,
  visit,
  waitForText,
} from "./support.js";

const ACORN = "x = 7, y = 3\nbo$3bo$2o2b3o!";

test("what a cancelled view lacks is striped, and has no count", async (t) => {
  const page = await view(t, SOUP, CLOSE_UP);
  await settle(page);
  // The request is held back until it has been cancelled, however fast the machine is.
  await page.route("**/api/view*", async (route) => {
    await page.waitForResponse("**/api/cancel*");
    await route.continue();
  });
  await page.click("#fit");
  await page.click("#cancel");
  await settle(page, "cancelled");
  assert.equal(await page.textContent("#population"), "not worked out");
  const greens = await page.evaluate(() => {
    const { data } = document.querySelector("canvas").getContext("2d").getImageData(500, 200, 32, 1);
    return [...data].filter((_, i) => i % 4 === 1);
  });
  assert.ok(Math.min(...greens) > 30 && new Set(greens).size > 1);
  await page.unroute("**/api/view*");
  await page.click("#retry");
  await waitForText(page, "population", "about 500 billion alive");
});

test("each tab keeps its own board and work, until there are too many", async (t) => {
  const { url } = await serve(t, SOUP);
  const [first, second] = [await visit(t, url, CLOSE_UP), await visit(t, url, CLOSE_UP)];
  await settle(second);
  await goTo(first, "9000");
  await first.waitForSelector("#busy", { state: "visible" });
  await second.keyboard.press("Escape");
  await openFile(second, "acorn.rle", ACORN);
  await waitForText(second, "name", "acorn");
  await checkCells(second, ["-"], ACORN);
  assert.ok((await first.isVisible("#busy")) || (await first.textContent("#generation")) === "9,000");
  await first.click("#reset");
  await checkCells(first, SOUP);
  await second.reload();
  await checkCells(second, ["-"], ACORN);

  const { origin, search } = new URL(url);
  for (let tab = 0; tab < 8; tab++)
    await fetch(`${origin}/api/tab${search}&tab=${tab}`, { method: "POST", headers: { Origin: origin } });
  await second.click("#step");
  await waitForText(second, "message", "only 8 tabs");
});

test("a pattern on a huge board is never sampled", async (t) => {
  const page = await view(t, [
    fileURLToPath(new URL("../data/cases/fenced.rle", import.meta.url)),
    "--size",
    "1M",
  ]);
  await settle(page);
  await goTo(page, "5,206");
  await waitForText(page, "population", "633 alive");
  await settle(page, "sparse");
  assert.ok((await settle(page)).zoom >= -3 && (await page.isHidden("#sampled")));
  await page.click("#fit");
  assert.equal((await settle(page)).zoom, -11);
  assert.deepEqual(
    [await page.textContent("#population"), await page.isHidden("#sampled")],
    ["633 alive", true],
  );
});

test("a file that cannot be opened leaves the board, and its notes are shown with no flags", async (t) => {
  const page = await view(t, SOUP, CLOSE_UP);
  await settle(page);
  const board = execFileSync(rowlife, ["new", "-", "--soup", "0.5", "--size", "300", "-q"]);
  board[9000] ^= 1;
  for (const [name, bytes, message] of [
    ["mine.board", board, /^mine\.board: rows 0 to 299 are damaged/],
    ["klein.rle", "x = 1, y = 1, rule = B3/S23:K9*,9\no!", /^klein\.rle: .*Klein bottle[^-]*$/],
  ]) {
    await openFile(page, name, bytes);
    await waitForText(page, "message", name);
    assert.match(await page.textContent("#message"), message);
    await page.click("#step");
    await checkCells(page, SOUP);
  }
  await openFile(page, "glider.txt", "A glider\n.*.\n..*\n***\n");
  await waitForText(page, "notes", "glider.txt: line 1 is left out");
  await settle(page, "notes");
  assert.ok((await page.isVisible("#notes")) && !(await page.textContent("#notes")).includes("--"));
});

test("a sampled view is refined while the user waits", async (t) => {
  const page = await view(t, SOUP, "#generation=1000");
  const release = await hold(page, "**/api/view*", () => page.isVisible("#refining"));
  await page.waitForSelector("#refining", { state: "visible" });
  await settle(page, "refining");
  const refined = page.waitForResponse("**/api/view*");
  release();
  await refined;
  assert.match(await page.textContent("#population"), /^about 4\d billion alive$/);
  await page.keyboard.press("Escape");
  await page.waitForSelector("#refining", { state: "hidden" });
  assert.ok(await page.isVisible("#sampled"));
});

test("a server that stops during play says so", async (t) => {
  const { server, url } = await serve(t, SOUP);
  const page = await visit(t, url, CLOSE_UP);
  await settle(page);
  await page.selectOption("#speed", "1024/60");
  await page.click("#play");
  await page.waitForRequest("**/api/view*");
  server.kill("SIGINT");
  await waitForText(page, "message", "rowlife");
  assert.equal(await page.textContent("#play"), "Play");
});

test("an idle socket is closed silently, and a trickle gets one deadline", async (t) => {
  const { port } = new URL((await serve(t, SOUP)).url);
  async function answer(talk) {
    const socket = connect(Number(port), "127.0.0.1");
    let heard = "";
    socket.on("data", (bytes) => (heard += bytes));
    const timer = setInterval(() => socket.write(talk), 700);
    await once(socket, "end");
    clearInterval(timer);
    return heard.slice(0, 12);
  }
  assert.deepEqual(await Promise.all([answer(""), answer("G")]), ["", "HTTP/1.1 408"]);
});

test("a copied address shows the file that was opened, or says that it cannot", async (t) => {
  const { url } = await serve(t, SOUP);
  const first = await visit(t, url, CLOSE_UP);
  await settle(first);
  await openFile(first, "acorn.rle", ACORN);
  await waitForText(first, "name", "acorn");
  await goTo(first, "20");
  await settle(first);
  const address = first.url();
  const second = await visit(t, address);
  assert.equal((await checkCells(second, ["-"], ACORN)).generation, 20);

  for (const page of [first, second]) {
    await openFile(page, "block.rle", "2o$2o!");
    await waitForText(page, "name", "block");
  }
  const third = await visit(t, address);
  await waitForText(third, "message", "no tab has open");
  assert.equal((await settle(third)).generation, 0);
});

test("a slip in typing leaves the work that is under way, and the address true", async (t) => {
  const page = await view(t, SOUP, CLOSE_UP);
  await settle(page);
  const release = await hold(page, "**/api/view*");
  await goTo(page, "300");
  await goTo(page, "", "nowhere");
  await waitForText(page, "message", "Give a place");
  release();
  assert.equal((await checkCells(page, SOUP)).generation, 300);
  await page.click("#step");
  assert.equal((await checkCells(page, SOUP)).generation, 301);
});

test("a sample that finds nothing gives no count", async (t) => {
  const page = await view(t, ["--soup", "0.000001", "--size", "1M"], "#generation=100");
  await page.waitForSelector("#sampled", { state: "visible" });
  assert.equal(await page.textContent("#population"), "not counted");
});
