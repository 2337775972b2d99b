// Talking to rowlife.

import { toImage } from "./draw.js";

/** @import { Rectangle } from "./camera.js" */
/** @typedef {{name: string, comments: string[], generation: number, rule: string, edges: string, bounds: Rectangle}} Board */
/** @typedef {Rectangle & {generation: number, scale: number}} View */
/** @typedef {{population: string, background: boolean, sampled: boolean, exact_seconds: number}} Facts */
/** @typedef {View & Facts & {image: ImageBitmap}} Picture */

export class Cancelled extends Error {}

/** @type {(route: string, query?: object, options?: RequestInit) => Promise<Response>} */
async function ask(route, query = {}, options = {}) {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`/api/${route}?${parameters}`, options).catch(() => {
    throw new Error("rowlife is not answering. Is it still running?");
  });
  if (response.status === 409) throw new Cancelled();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {() => Promise<Board>} */
export const board = async () => (await ask("board")).json();

/** @type {(generation: number) => Promise<Rectangle>} */
export const bounds = async (generation) => (await ask("bounds", { generation })).json();

/** @type {() => Promise<number>} */
export const progress = async () => (await (await ask("progress")).json()).fraction;

/** @type {() => Promise<unknown>} */
export const cancel = () => ask("cancel", {}, { method: "POST", keepalive: true });

/** @type {(file: File) => Promise<Board>} */
export const open = async (file) =>
  (await ask("open", { name: file.name }, { method: "POST", body: file })).json();

/** @type {(view: View, ahead: number, isExact: boolean) => Promise<Picture>} */
export async function picture(view, ahead, isExact) {
  const response = await ask("view", { ...view, ahead, ...(isExact && { exact: 1 }) });
  const { columns, rows, ...facts } = JSON.parse(response.headers.get("X-View") ?? "{}");
  return {
    ...view,
    ...facts,
    image: await toImage(new Uint8Array(await response.arrayBuffer()), columns, rows),
  };
}
