// Talking to rowlife.

import { toImage } from "./draw.js";

/** @import { Rectangle } from "./camera.js" */
/**
 * @typedef {object} Board
 * @property {number} id What an address calls it. The board that was given to the command is 0.
 * @property {string} name
 * @property {string[]} comments
 * @property {string[]} notes
 * @property {number} generation
 * @property {string} rule
 * @property {string} edges
 * @property {Rectangle} bounds
 * @property {Rectangle | null} pattern Where the cells are, if they are alone on a large board.
 */
/** @typedef {Rectangle & {generation: number, scale: number}} View */
/** @typedef {{population: string, background: boolean, sampled: boolean, refinable: boolean, exact_seconds: number}} Facts */
/** @typedef {View & Facts & {image: ImageBitmap | null}} Picture */

export class Cancelled extends Error {}

const tab = crypto.randomUUID();
const token = new URLSearchParams(location.search).get("token");

/** The number of the latest piece of work. */
let work = 0;

/** @type {(route: string, query?: object, options?: RequestInit) => Promise<{headers: Headers, body: Blob}>} */
async function ask(route, query = {}, options = {}) {
  const entries = Object.entries({ token, tab, ...query }).map(([name, value]) => [name, String(value)]);
  let response, body;
  try {
    response = await fetch(`/api/${route}?${new URLSearchParams(entries)}`, options);
    body = await response.blob();
  } catch {
    throw new Error("rowlife is not answering. Is it still running?");
  }
  if (response.status === 409) throw new Cancelled();
  if (!response.ok) throw new Error(await body.text());
  return { headers: response.headers, body };
}

/** @type {(route: string, query?: object, options?: RequestInit) => Promise<any>} */
const askJson = async (route, query, options) =>
  JSON.parse(await (await ask(route, query, options)).body.text());

/**
 * Starts this tab with the board of some id, or with the first if no tab has that any longer.
 * @type {(board: number) => Promise<Board>}
 */
export const start = (board) => askJson("tab", { board }, { method: "POST" });

/** If it fails, so does the work, which says why. */
export const cancel = () => ask("cancel", { work }, { method: "POST" }).catch(() => {});

export const close = () => ask("close", {}, { method: "POST", keepalive: true }).catch(() => {});

/** @type {() => Promise<number>} */
export const progress = () =>
  askJson("progress").then(
    ({ fraction }) => fraction,
    () => 0,
  );

/**
 * Those of the live cells, where they are known.
 * @type {(generation: number) => Promise<Rectangle>}
 */
export const bounds = (generation) => askJson("bounds", { generation, pattern: 1, work: ++work });

/** @type {(file: File) => Promise<Board>} */
export const open = (file) =>
  askJson("open", { name: file.name, work: ++work }, { method: "POST", body: file });

/** @type {(view: View, ahead: number, isExact: boolean) => Promise<Picture>} */
export async function picture(view, ahead, isExact) {
  if (view.width <= 0 || view.height <= 0) {
    const facts = { population: "0", background: false, sampled: false, refinable: false, exact_seconds: 0 };
    return { ...view, ...facts, image: null };
  }
  const { headers, body } = await ask("view", { ...view, ahead, work: ++work, ...(isExact && { exact: 1 }) });
  const { columns, rows, ...facts } = JSON.parse(headers.get("X-View") ?? "{}");
  return { ...view, ...facts, image: await toImage(new Uint8Array(await body.arrayBuffer()), columns, rows) };
}
