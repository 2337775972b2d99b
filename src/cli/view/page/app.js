// The page's state, and what each control does to it.

import { Camera } from "./camera.js";
import { draw, outline } from "./draw.js";
import { followGestures } from "./gestures.js";
import { readNumber, readPlace, readRegion } from "./numbers.js";
import { find, part, showBoard, showCamera, showMessage, showPicture, showProgress } from "./panels.js";
import * as server from "./server.js";

/** @import { Rectangle } from "./camera.js" */

/** A request that takes longer than this shows its progress, and gives way to a newer one. */
const PATIENCE = 300;
const LARGEST_UPLOAD = 64 * 2 ** 20;
/** A sampled picture is asked for again and again, for at most this long. */
const REFINING = 5000;

const canvas = find("board", HTMLCanvasElement);
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const camera = new Camera();

const address = () => new URLSearchParams(location.hash.slice(1));
const boardInAddress = () => Number(address().get("board") ?? 0);

let board = await server.start(boardInAddress()).catch((problem) => {
  showMessage(problem.message);
  throw problem;
});
/** The generation that is wanted. The picture may still be of another. */
let generation = board.generation;
/** @type {server.Picture | null} */
let picture = null;
/** @type {[number, number] | null} The pixel under the pointer. */
let pointer = null;
/** @type {Promise<void> | null} The fetching of pictures, while it goes on. */
let loading = null;
/** @type {Promise<Rectangle> | null} The request for where the cells are, while its answer is wanted. */
let search = null;
/** @type {Rectangle | null} The region that the user last went to. */
let outlined = null;
let isPlaying = false;
let isStale = false;
let isExactWanted = false;
let isOpening = false;
/** Whether the camera is still where the page put it, on a pattern that is alone on its board. */
let isOnPattern = false;
let isRefining = false;
let refiningUntil = 0;
let addressTimer = 0;

const limits = () => (board.edges === "grow" ? null : board.bounds);
const wantedView = () => ({ ...camera.region(limits()), scale: camera.scale, generation });

function speed() {
  const [step, frames] = find("speed", HTMLSelectElement).value.split("/").map(Number);
  return { step, delay: 1000 / frames };
}

function paint() {
  const view = wantedView();
  const sides = /** @type {const} */ (["x", "y", "width", "height", "scale"]);
  const isCurrent = sides.every((side) => picture?.[side] === view[side]);
  const isLoading = loading !== null || search !== null || isOpening;
  draw(context, camera, limits(), picture);
  if (outlined) outline(context, camera, outlined);
  showCamera(camera, pointer);
  showPicture(picture, { isCurrent, isLoading, isRefining });
  canvas.setAttribute("aria-busy", String(isLoading && !isRefining));
  // Browsers limit how often the address may change.
  addressTimer ||= setTimeout(() => {
    addressTimer = 0;
    const place = `#generation=${generation}&x=${camera.x}&y=${camera.y}&zoom=${camera.zoom}`;
    history.replaceState(null, "", board.id === 0 ? place : `${place}&board=${board.id}`);
  }, 150);
}

/** @param {unknown} problem */
function complain(problem) {
  if (problem instanceof server.Cancelled) return;
  showMessage(problem instanceof Error ? problem.message : String(problem));
}

/** Stays at the picture that is shown, since the one that was wanted will not come. */
function giveUp() {
  setPlaying(false);
  isRefining = false;
  generation = picture?.generation ?? board.generation;
}

/**
 * Waits for the server, with a progress bar if it is slow.
 * @type {<T>(work: Promise<T>, isOutdated?: () => boolean) => Promise<T>}
 */
async function watch(work, isOutdated = () => false) {
  let isDone = false;
  const timer = setInterval(async () => {
    if (isOutdated()) server.cancel();
    const fraction = await server.progress();
    if (!isDone) showProgress(fraction);
  }, PATIENCE);
  try {
    return await work;
  } finally {
    isDone = true;
    clearInterval(timer);
    showProgress(null);
  }
}

/** Shows the view at once from the old picture, and fetches a new one. */
function refresh() {
  if (isRefining) server.cancel();
  isRefining = false;
  isStale = true;
  if (!isOpening) loading ??= load();
  paint();
}

/** One request is out at a time. */
async function load() {
  while (!isOpening && (isStale || isPlaying || isRefining)) {
    const { step, delay } = speed();
    const due = performance.now() + delay;
    if (isPlaying && !isStale) generation += step;
    try {
      await fetchPicture(step);
    } catch (problem) {
      if (!isStale || !(problem instanceof server.Cancelled)) giveUp();
      complain(problem);
    }
    paint();
    while (isPlaying && !isStale && performance.now() < due - 4) await new Promise(requestAnimationFrame);
  }
  loading = null;
  paint();
}

/** @param {number} step */
async function fetchPicture(step) {
  const isRefinement = !isStale && !isPlaying;
  // A margin lets the server go on from this picture's cells.
  const ahead = isPlaying || generation > board.generation ? Math.min(4096, Math.max(256, 16 * step)) : 0;
  const request = server.picture(wantedView(), ahead, isExactWanted);
  isStale = isExactWanted = false;
  isRefining = isRefinement;
  picture = await (isRefinement ? request : watch(request, () => isStale));
  if (!isRefinement) refiningUntil = performance.now() + REFINING;
  isRefining = picture.refinable && !isStale && !isPlaying && performance.now() < refiningUntil;
}

/** @param {boolean} shouldPlay */
function setPlaying(shouldPlay) {
  isPlaying = shouldPlay;
  part("play").textContent = isPlaying ? "Pause" : "Play";
  if (isPlaying && !loading) refresh();
}

function cancel() {
  setPlaying(false);
  isStale = false;
  isRefining = false;
  search = null;
  return server.cancel();
}

/**
 * Asks where the cells are at a generation. It is cancelled if the user has gone elsewhere by the time that is known.
 * @type {(wanted: number) => Promise<Rectangle>}
 */
async function findCells(wanted) {
  dropSearch();
  const request = (search = server.bounds(wanted));
  paint();
  try {
    const cells = await watch(request);
    if (search !== request) throw new server.Cancelled();
    return cells;
  } finally {
    if (search === request) search = null;
    paint();
  }
}

function dropSearch() {
  if (search) server.cancel();
  search = null;
}

/** @param {number} wanted */
function goTo(wanted) {
  dropSearch();
  setPlaying(false);
  generation = wanted;
  refresh();
}

function frameStart() {
  camera.fit(board.pattern ?? board.bounds);
  isOnPattern = board.pattern !== null;
}

function reset() {
  if (!camera.shows(board.pattern ?? board.bounds)) frameStart();
  goTo(board.generation);
}

/** A lone pattern and its whole board take turns. */
async function fit() {
  const wantsPattern = board.pattern !== null && !isOnPattern;
  const whole = wantsPattern ? null : limits();
  camera.fit(whole ?? (await findCells(generation)));
  isOnPattern = wantsPattern;
  refresh();
}

async function go() {
  const [when, where] = ["go-generation", "go-place"].map((id) => find(id, HTMLInputElement).value.trim());
  const place = where ? readPlace(where) : null;
  const wanted = when ? readNumber(when) : generation;
  find("go", HTMLFormElement).reset();
  isOnPattern &&= !place;
  if (place) {
    outlined = readRegion(where);
    if (outlined) camera.fit(outlined);
    else camera.moveTo(...place, Math.max(camera.zoom, 2));
  }
  if (isOnPattern) {
    setPlaying(false);
    const cells = await findCells(wanted);
    if (isOnPattern && cells.width > 0) camera.fit(cells);
  }
  goTo(wanted);
}

function present() {
  showBoard(board);
  picture = null;
  outlined = null;
  generation = board.generation;
  frameStart();
}

function followAddress() {
  const [wanted, x, y, zoom] = ["generation", "x", "y", "zoom"].map((name) =>
    Number(address().get(name) ?? NaN),
  );
  if ([x, y, zoom].every(Number.isFinite)) {
    camera.moveTo(x, y, zoom);
    isOnPattern = false;
  }
  goTo(Number.isSafeInteger(wanted) ? Math.max(wanted, board.generation) : generation);
}

/** @param {File | undefined} file */
async function open(file) {
  if (!file || isOpening) return;
  if (file.size > LARGEST_UPLOAD)
    throw new Error(`${file.name} is over 64 MiB. Give it to “rowlife view” instead.`);
  isOpening = true;
  try {
    // No picture of the old board may arrive after the new one.
    await cancel();
    await loading;
    board = await watch(server.open(file));
    present();
    isStale = true;
  } finally {
    isOpening = false;
    if (isStale) refresh();
    else paint();
  }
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
  showMessage("");
  try {
    await action();
  } catch (problem) {
    complain(problem);
  }
}

/** @type {(left: number, top: number) => void} */
function pan(left, top) {
  camera.moveTo(camera.x + left / camera.cell, camera.y + top / camera.cell);
  followUser();
}

/** @type {(steps: number, at?: number[]) => void} */
function zoom(steps, [left, top] = [camera.width / 2, camera.height / 2]) {
  camera.zoomAt(steps, left, top);
  followUser();
}

function followUser() {
  isOnPattern = false;
  showMessage("");
  refresh();
}

/** @type {Record<string, () => unknown>} */
const buttons = {
  play: () => setPlaying(!isPlaying),
  step: () => goTo(generation + speed().step),
  open: () => part("file").click(),
  exact: () => ((isExactWanted = true), refresh()),
  message: () => {},
  retry: refresh,
  "zoom-in": () => zoom(1),
  "zoom-out": () => zoom(-1),
  cancel,
  reset,
  fit,
  save,
};
for (const [id, action] of Object.entries(buttons)) part(id).addEventListener("click", () => attempt(action));

/** @type {Record<string, () => unknown>} */
const keys = {
  " ": buttons.play,
  n: buttons.step,
  r: reset,
  f: fit,
  Escape: cancel,
  "+": () => zoom(1),
  "=": () => zoom(1),
  "-": () => zoom(-1),
  ArrowLeft: () => pan(-64, 0),
  ArrowRight: () => pan(64, 0),
  ArrowUp: () => pan(0, -64),
  ArrowDown: () => pan(0, 64),
};

/**
 * Whether the control that has the focus has its own use for a key.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  const controls = key === " " ? "input, select, button, summary" : "input, select";
  return key !== "Escape" && target instanceof Element && target.matches(controls);
}

addEventListener("keydown", (event) => {
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (isShortcut || isForControl(event) || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  attempt(keys[event.key]);
});

followGestures(canvas, { pan, zoom, point: (pixel) => showCamera(camera, (pointer = pixel)) });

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
addEventListener("hashchange", () => (boardInAddress() === board.id ? followAddress() : location.reload()));
addEventListener("pagehide", server.close);

resize();
present();
if (boardInAddress() === board.id) {
  followAddress();
} else {
  showMessage(`That address is of a file that no tab has open any longer. This is ${board.name}.`);
  refresh();
}
new ResizeObserver(() => {
  if (canvas.width === canvas.clientWidth && canvas.height === canvas.clientHeight) return;
  resize();
  refresh();
}).observe(canvas);
