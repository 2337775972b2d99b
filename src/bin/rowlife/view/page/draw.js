// Putting a picture on the canvas.

/** @import { Camera, Rectangle } from "./camera.js" */
/** @import { Picture } from "./server.js" */

const DEAD = [11, 14, 20];
const ALIVE = [190, 255, 228];
const OUTSIDE = "#222936";
const GRID = "rgb(110 125 150 / 22%)";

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
  const { width, height, cell } = camera;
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
  context.fillStyle = `rgb(${picture?.background ? ALIVE : DEAD})`;
  context.fillRect(0, 0, width, height);
  if (picture) {
    const side = picture.scale * cell;
    context.imageSmoothingEnabled = side < 1;
    context.drawImage(
      picture.image,
      ...camera.toPixel(picture.x, picture.y),
      picture.image.width * side,
      picture.image.height * side,
    );
  }
  if (cell >= RULED) {
    const [column, row] = camera.toCell(0, 0);
    const [firstLeft, firstTop] = camera.toPixel(Math.floor(column), Math.floor(row));
    context.fillStyle = GRID;
    for (let line = firstLeft; line < width; line += cell) context.fillRect(line, 0, 1, height);
    for (let line = firstTop; line < height; line += cell) context.fillRect(0, line, width, 1);
  }
  context.restore();
}
