// The words around the canvas.

/** @import { Camera } from "./camera.js" */
/** @import { Board, Picture } from "./server.js" */

/** The server refuses longer work. */
const MOST_SECONDS = 600;

/** @type {<T extends HTMLElement>(id: string, kind: new () => T) => T} */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${id}.`);
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/** @param {number | bigint} number */
const grouped = (number) => number.toLocaleString("en");

/**
 * A part that goes away hands the focus to the board.
 * @type {(id: string, isShown: boolean) => void}
 */
function setShown(id, isShown) {
  if (!isShown && part(id).contains(document.activeElement)) part("board").focus();
  part(id).hidden = !isShown;
}

/** @param {Board} board */
export function showBoard({ name, rule, edges, bounds, comments, notes }) {
  document.title = `${name} · rowlife`;
  part("name").textContent = name;
  const size =
    edges === "grow"
      ? "infinite plane"
      : `${grouped(bounds.width)} × ${grouped(bounds.height)}, ${edges} edges`;
  part("facts").textContent = part("facts").title = `${size} · ${rule}`;
  part("comments").textContent = comments.join("\n");
  part("notes").textContent = notes.join("\n");
  setShown("about", comments.length + notes.length > 0);
  find("about", HTMLDetailsElement).open = notes.length > 0;
}

/** @type {(camera: Camera, pointer: [number, number] | null) => void} */
export function showCamera(camera, pointer) {
  const [x, y] = pointer ? camera.toCell(...pointer) : [camera.x, camera.y];
  part("position").textContent = `${Math.floor(x)}, ${Math.floor(y)}`;
  part("scale").textContent =
    camera.zoom < 0 ? `${grouped(camera.scale)} cells a pixel` : `${camera.cell} px a cell`;
}

/**
 * A count is shown only if the picture is of just the cells in view.
 * @type {(picture: Picture | null, state: {isCurrent: boolean, isLoading: boolean, isRefining: boolean}) => void}
 */
export function showPicture(picture, { isCurrent, isLoading, isRefining }) {
  part("generation").textContent = picture ? grouped(picture.generation) : "–";
  part("population").textContent = picture && isCurrent ? count(picture) : isLoading ? "…" : "not worked out";
  setShown("unfinished", !isCurrent && !isLoading);
  setShown("sampled", picture?.sampled ?? false);
  setShown("refining", isRefining);
  const seconds = Math.ceil(picture?.exact_seconds ?? 0);
  setShown("exact", isCurrent && seconds <= MOST_SECONDS);
  part("exact").textContent = `Make exact (${seconds} s)`;
}

/** @param {Picture} picture */
function count({ sampled, population, background }) {
  // A sample can miss a whole pattern.
  if (sampled && population === "0") return "not counted";
  const number = sampled
    ? `about ${BigInt(population).toLocaleString("en", { notation: "compact", compactDisplay: "long", maximumSignificantDigits: 2 })}`
    : grouped(BigInt(population));
  return `${number} ${background ? "dead, on a live background" : "alive"}`;
}

/** @param {number | null} fraction */
export function showProgress(fraction) {
  setShown("busy", fraction !== null);
  find("progress", HTMLProgressElement).value = fraction ?? 0;
}

/** @param {string} text Or nothing, to take the last message away. */
export function showMessage(text) {
  part("message").textContent = text;
  setShown("message", text !== "");
}
