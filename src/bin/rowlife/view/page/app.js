// The page's state, and what each control does to it.

import { Camera } from "./camera.js";
import { draw } from "./draw.js";
import * as server from "./server.js";

/** A request that takes longer than this shows its progress, and gives way to a newer one. */
const PATIENCE = 300;
const LARGEST_UPLOAD = 64 * 2 ** 20;

/** @type {<T extends HTMLElement>(id: string, kind: new () => T) => T} */
function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${id}.`);
}
/** @param {string} id */
const part = (id) => find(id, HTMLElement);
/** @param {number | bigint} number */
const grouped = (number) => number.toLocaleString("en");

const canvas = find("board", HTMLCanvasElement);
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const camera = new Camera();

let board = await server.board();
/** The generation that is wanted. The picture may still be of another. */
let generation = board.generation;
/** @type {server.Picture | null} */
let picture = null;
/** @type {[number, number] | null} The pixel under the pointer. */
let pointer = null;
let isPlaying = false;
let isLoading = false;
let isStale = false;
let isExactWanted = false;
let addressTimer = 0;

const limits = () => (board.edges === "grow" ? null : board.bounds);

function speed() {
  const [step, frames] = find("speed", HTMLSelectElement).value.split("/").map(Number);
  return { step, delay: 1000 / frames };
}

function paint() {
  draw(context, camera, limits(), picture);
  const [x, y] = pointer ? camera.toCell(...pointer) : [camera.x, camera.y];
  part("generation").textContent = grouped(picture?.generation ?? generation);
  part("position").textContent = `${Math.floor(x)}, ${Math.floor(y)}`;
  part("scale").textContent =
    camera.zoom < 0 ? `${grouped(camera.scale)} cells a pixel` : `${camera.cell} px a cell`;
  const count = `${picture?.sampled ? "about " : ""}${grouped(BigInt(picture?.population ?? 0))}`;
  part("population").textContent = `${count} ${picture?.background ? "dead, on a live background" : "alive"}`;
  part("sampled").hidden = !picture?.sampled;
  const seconds = Math.ceil(picture?.exact_seconds ?? 0);
  part("exact").hidden = seconds > 600;
  part("exact").textContent = `Make it exact (about ${seconds} s)`;
  // Browsers limit how often the address may change.
  addressTimer ||= setTimeout(() => {
    addressTimer = 0;
    history.replaceState(
      null,
      "",
      `#generation=${generation}&x=${camera.x}&y=${camera.y}&zoom=${camera.zoom}`,
    );
  }, 150);
}

/** @param {unknown} problem */
function complain(problem) {
  setPlaying(false);
  generation = picture?.generation ?? board.generation;
  if (problem instanceof server.Cancelled) return;
  part("message").textContent = problem instanceof Error ? problem.message : String(problem);
  part("message").hidden = false;
}

/**
 * Waits for the server, with a progress bar if it is slow.
 * @type {<T>(work: Promise<T>) => Promise<T>}
 */
async function watch(work) {
  const timer = setInterval(async () => {
    part("busy").hidden = false;
    if (isStale && isLoading) await server.cancel();
    find("progress", HTMLProgressElement).value = await server.progress();
  }, PATIENCE);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    part("busy").hidden = true;
  }
}

/** Shows the view at once from the old picture, and fetches a new one. One request is out at a time. */
async function refresh() {
  paint();
  isStale = true;
  if (isLoading) return;
  isLoading = true;
  canvas.setAttribute("aria-busy", "true");
  while (isStale || isPlaying) {
    const { step, delay } = speed();
    if (!isStale) generation += step;
    const [view, isExact] = [{ ...camera.region(limits()), scale: camera.scale, generation }, isExactWanted];
    const due = performance.now() + delay;
    isStale = isExactWanted = false;
    try {
      // A margin lets the server go on from this picture's cells.
      const ahead = isPlaying || generation > board.generation ? Math.min(4096, Math.max(256, 16 * step)) : 0;
      picture = view.width > 0 && view.height > 0 ? await watch(server.picture(view, ahead, isExact)) : null;
    } catch (problem) {
      if (!isStale) complain(problem);
    }
    paint();
    while (isPlaying && !isStale && performance.now() < due - 4) await new Promise(requestAnimationFrame);
  }
  isLoading = false;
  canvas.setAttribute("aria-busy", "false");
}

/** @param {boolean} shouldPlay */
function setPlaying(shouldPlay) {
  isPlaying = shouldPlay;
  part("play").textContent = isPlaying ? "Pause" : "Play";
  if (isPlaying && !isLoading) refresh();
}

/** @param {number} wanted */
function goTo(wanted) {
  setPlaying(false);
  generation = wanted;
  refresh();
}

async function fit() {
  camera.fit(limits() ?? (await watch(server.bounds(generation))));
  refresh();
}

/** @type {(text: string) => number} */
function readNumber(text) {
  const [, digits, suffix, power] =
    /^(-?[\d.]+(?:e\d+)?)([kmg]?)(?:\^(\d+))?$/.exec(text.toLowerCase().replace(/[\s_]/g, "")) ?? [];
  const number = Number(digits) ** Number(power ?? 1) * 1000 ** (suffix ? 1 + "kmg".indexOf(suffix) : 0);
  if (!Number.isSafeInteger(number))
    throw new Error(`“${text.trim()}” is not a whole number, such as 5000, 1M or 2^20.`);
  return number;
}

/**
 * Reads `x, y`, or a region such as `x,y,3x4`, and gives the middle of that.
 * @type {(text: string) => [number, number]}
 */
function readPlace(text) {
  const [x, y, size = "1", ...rest] = text.split(/\s*,\s*|\s+/);
  const [width, height = width, ...sides] = size.split(/[x×]/i).map(readNumber);
  if (y === undefined || rest.length > 0 || sides.length > 0)
    throw new Error("Give a place as x, y, or a region as x, y, WIDTHxHEIGHT.");
  return [readNumber(x) + width / 2, readNumber(y) + height / 2];
}

function go() {
  const [when, where] = ["go-generation", "go-place"].map((id) => find(id, HTMLInputElement).value.trim());
  const place = where ? readPlace(where) : null;
  const wanted = when ? readNumber(when.replace(/,(?=\d{3})/g, "")) : generation;
  if (place) camera.moveTo(...place, Math.max(camera.zoom, 2));
  find("go", HTMLFormElement).reset();
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  goTo(wanted);
}

function present() {
  const { name, rule, edges, bounds, comments } = board;
  document.title = `${name} · rowlife`;
  part("name").textContent = name;
  const size =
    edges === "grow"
      ? "infinite plane"
      : `${grouped(bounds.width)} × ${grouped(bounds.height)}, ${edges} edges`;
  part("facts").textContent = part("facts").title = `${size} · ${rule}`;
  part("comments").textContent = comments.join("\n");
  part("about").hidden = comments.length === 0;
  [picture, generation] = [null, board.generation];
  camera.fit(bounds);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [wanted, x, y, zoom] = ["generation", "x", "y", "zoom"].map((name) =>
    Number(address.get(name) ?? NaN),
  );
  if ([x, y, zoom].every(Number.isFinite)) camera.moveTo(x, y, zoom);
  goTo(Number.isSafeInteger(wanted) ? Math.max(wanted, board.generation) : generation);
}

/** @param {File | undefined} file */
async function open(file) {
  if (!file) return;
  if (file.size > LARGEST_UPLOAD)
    throw new Error(`${file.name} is over 64 MiB. Give it to “rowlife view” instead.`);
  setPlaying(false);
  await server.cancel();
  board = await watch(server.open(file));
  present();
  refresh();
}

function save() {
  const link = document.createElement("a");
  link.download = `${board.name.replace(/\.[^.]*$/, "")}-${picture?.generation ?? generation}.png`;
  link.href = canvas.toDataURL();
  link.click();
}

function resize() {
  [camera.width, camera.height] = [canvas.width, canvas.height] = [
    canvas.clientWidth || 1,
    canvas.clientHeight || 1,
  ];
}

/** @param {() => unknown} action */
async function attempt(action) {
  part("message").hidden = true;
  try {
    await action();
  } catch (problem) {
    complain(problem);
  }
}

/** @type {(left: number, top: number) => void} */
function pan(left, top) {
  camera.moveTo(camera.x + left / camera.cell, camera.y + top / camera.cell);
  refresh();
}

/** @type {(steps: number, at?: number[]) => void} */
function zoom(steps, [left, top] = [camera.width / 2, camera.height / 2]) {
  camera.zoomAt(steps, left, top);
  refresh();
}

/** @type {Record<string, () => unknown>} */
const buttons = {
  play: () => setPlaying(!isPlaying),
  step: () => goTo(generation + speed().step),
  reset: () => goTo(board.generation),
  open: () => part("file").click(),
  exact: () => ((isExactWanted = true), refresh()),
  cancel: () => (setPlaying(false), server.cancel()),
  message: () => {},
  fit,
  save,
};
for (const [id, action] of Object.entries(buttons)) part(id).addEventListener("click", () => attempt(action));

/** @type {Record<string, () => unknown>} */
const keys = {
  " ": buttons.play,
  n: buttons.step,
  r: buttons.reset,
  f: fit,
  Escape: buttons.cancel,
  "+": () => zoom(1),
  "=": () => zoom(1),
  "-": () => zoom(-1),
  ArrowLeft: () => pan(-64, 0),
  ArrowRight: () => pan(64, 0),
  ArrowUp: () => pan(0, -64),
  ArrowDown: () => pan(0, 64),
};
addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof HTMLInputElement ||
    (event.target instanceof HTMLSelectElement && event.key !== " ");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  attempt(keys[event.key]);
});

/**
 * A wheel event's own offset is rounded, and a pixel may be thousands of cells.
 * @type {(event: MouseEvent) => [number, number]}
 */
function pixelOf(event) {
  const { left, top } = canvas.getBoundingClientRect();
  return [Math.floor(event.clientX - left), Math.floor(event.clientY - top)];
}

canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
canvas.addEventListener("pointerleave", () => ((pointer = null), paint()));
canvas.addEventListener("pointermove", (event) => {
  const before = pointer;
  pointer = pixelOf(event);
  if (before && canvas.hasPointerCapture(event.pointerId))
    pan(before[0] - pointer[0], before[1] - pointer[1]);
  else paint();
});

// A touchpad sends many small turns, which add up to a step.
let turned = 0;
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    turned += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
    if (Math.abs(turned) < 50) return;
    zoom(-Math.sign(turned), pixelOf(event));
    turned = 0;
  },
  { passive: false },
);

part("go").addEventListener("submit", (event) => (event.preventDefault(), attempt(go)));
part("file").addEventListener("change", async () => {
  const input = find("file", HTMLInputElement);
  await attempt(() => open(input.files?.[0]));
  input.value = "";
});
addEventListener("dragover", (event) => (event.preventDefault(), document.body.classList.add("dropping")));
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  attempt(() => open(event.dataTransfer?.files[0]));
});
addEventListener("hashchange", followAddress);
addEventListener("pagehide", () => isLoading && server.cancel());

resize();
present();
followAddress();
new ResizeObserver(() => {
  if (canvas.width === canvas.clientWidth && canvas.height === canvas.clientHeight) return;
  resize();
  refresh();
}).observe(canvas);
