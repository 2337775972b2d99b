// Putting a picture on the canvas.

import { clamp } from "./camera.js";

/** @import { Camera, Rectangle } from "./camera.js" */
/** @import { Picture } from "./server.js" */

const DEAD = [11, 14, 20];
const ALIVE = [190, 255, 228];
const OUTSIDE = "#222936";
const OUTLINE = "#f2c572";
const GRID = "rgb(110 125 150 / 22%)";

/** What is not worked out is striped, so that it is never taken for dead cells. */
const STRIPES = new OffscreenCanvas(16, 16);
const stripes = /** @type {OffscreenCanvasRenderingContext2D} */ (STRIPES.getContext("2d"));
stripes.strokeStyle = "rgb(110 125 150 / 45%)";
stripes.lineWidth = 2;
stripes.stroke(new Path2D("M-4 4L4 -4M0 16L16 0M12 20L20 12"));

/** Cells are ruled off once they are this many pixels wide. */
const RULED = 8;

const COLOURS = new Uint32Array(
  Uint8Array.from({ length: 1024 }, (_, i) => {
    const [dead, alive] = [DEAD[i % 4] ?? 255, ALIVE[i % 4] ?? 255];
    return dead + (alive - dead) * ((i >> 2) / 255) ** 0.7;
  }).buffer,
);

/** @type {(shades: Uint8Array, columns: number, rows: number) => Promise<ImageBitmap>} */
export function toImage(shades, columns, rows) {
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < shades.length; i++) pixels[i] = COLOURS[shades[i]];
  return createImageBitmap(image);
}

/**
 * Draws the latest picture where it belongs, even if the camera has moved since.
 * @type {(context: CanvasRenderingContext2D, camera: Camera, board: Rectangle | null, picture: Picture | null) => void}
 */
export function draw(context, camera, board, picture) {
  const { width, height } = camera;
  const [left, top] = board ? camera.toPixel(board.x, board.y) : [0, 0];
  const [right, bottom] = board
    ? camera.toPixel(board.x + board.width, board.y + board.height)
    : [width, height];
  context.fillStyle = OUTSIDE;
  context.fillRect(0, 0, width, height);
  context.save();
  context.beginPath();
  const [x, y] = [Math.max(0, left), Math.max(0, top)];
  context.rect(
    x,
    y,
    Math.max(0, Math.min(width, right + +(right === left)) - x),
    Math.max(0, Math.min(height, bottom + +(bottom === top)) - y),
  );
  context.clip();
  stripe(context);
  if (picture?.image) {
    const side = picture.scale * camera.cell;
    context.imageSmoothingEnabled = side < 1;
    const [columns, rows] = [picture.image.width, picture.image.height];
    context.drawImage(picture.image, ...camera.toPixel(picture.x, picture.y), columns * side, rows * side);
    // Its pixels would look like cells.
    if (picture.scale > camera.scale) stripe(context);
    else if (camera.cell >= RULED) rule(context, camera);
  }
  context.restore();
}

/**
 * Draws a line just outside some cells.
 * @type {(context: CanvasRenderingContext2D, camera: Camera, cells: Rectangle) => void}
 */
export function outline(context, camera, { x, y, width, height }) {
  // A side that is far out of sight is drawn just out of it, where its place is still exact.
  /** @type {(pixel: number[]) => number[]} */
  const near = ([across, down]) => [clamp(across, -4, camera.width + 4), clamp(down, -4, camera.height + 4)];
  const [left, top] = near(camera.toPixel(x, y));
  const [right, bottom] = near(camera.toPixel(x + width, y + height));
  // A dark line outside the bright one shows it against live cells.
  context.lineWidth = 2;
  [OUTLINE, OUTSIDE].forEach((colour, ring) => {
    const gap = 1 + 2 * ring;
    context.strokeStyle = colour;
    context.strokeRect(left - gap, top - gap, right - left + 2 * gap, bottom - top + 2 * gap);
  });
}

/** @param {CanvasRenderingContext2D} context */
function stripe(context) {
  context.fillStyle = context.createPattern(STRIPES, "repeat") ?? OUTSIDE;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
}

/** @type {(context: CanvasRenderingContext2D, camera: Camera) => void} */
function rule(context, camera) {
  const { width, height, cell } = camera;
  const [column, row] = camera.toCell(0, 0);
  const [left, top] = camera.toPixel(Math.floor(column), Math.floor(row));
  context.fillStyle = GRID;
  for (let line = left; line < width; line += cell) context.fillRect(line, 0, 1, height);
  for (let line = top; line < height; line += cell) context.fillRect(0, line, width, 1);
}
