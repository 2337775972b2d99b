// Which cells the canvas shows.

/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

const CLOSEST = 6;
const FURTHEST = -42;
const REACH = 2 ** 52;
/** In pixels. */
const SPECK = 12;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

export class Camera {
  /** The cell at the centre. */
  x = 0;
  y = 0;
  /** A cell is 2 to this power of pixels wide. */
  zoom = 3;
  /** The canvas, in pixels. */
  width = 1;
  height = 1;

  get cell() {
    return 2 ** this.zoom;
  }

  /** The cells to one pixel of a picture. */
  get scale() {
    return 2 ** Math.max(0, -this.zoom);
  }

  /** @type {(x: number, y: number, zoom?: number) => void} */
  moveTo(x, y, zoom = this.zoom) {
    [this.x, this.y] = [clamp(x, -REACH, REACH), clamp(y, -REACH, REACH)];
    this.zoom = clamp(Math.round(zoom), FURTHEST, CLOSEST);
  }

  /** @type {(left: number, top: number) => [number, number]} */
  toCell(left, top) {
    return [this.x + (left - this.width / 2) / this.cell, this.y + (top - this.height / 2) / this.cell];
  }

  /** @type {(x: number, y: number) => [number, number]} */
  toPixel(x, y) {
    return [
      Math.round((x - this.x) * this.cell + this.width / 2),
      Math.round((y - this.y) * this.cell + this.height / 2),
    ];
  }

  /**
   * Zooms so that the cell under a pixel stays there.
   * @type {(steps: number, left: number, top: number) => void}
   */
  zoomAt(steps, left, top) {
    const [x, y] = this.toCell(left, top);
    this.moveTo(x, y, this.zoom + steps);
    this.moveTo(x - (left - this.width / 2) / this.cell, y - (top - this.height / 2) / this.cell);
  }

  /** @param {Rectangle} bounds */
  fit({ x, y, width, height }) {
    const room = Math.min(this.width / Math.max(width, 1), this.height / Math.max(height, 1));
    this.moveTo(x + width / 2, y + height / 2, Math.min(4, Math.floor(Math.log2(0.95 * room))));
  }

  /**
   * Whether some cells are in sight, and more than a speck.
   * @param {Rectangle} cells
   */
  shows({ x, y, width, height }) {
    const [[left, top], [right, bottom]] = [this.toPixel(x, y), this.toPixel(x + width, y + height)];
    const isInSight = left < this.width && top < this.height && right > 0 && bottom > 0;
    return isInSight && Math.max(right - left, bottom - top) >= SPECK;
  }

  /**
   * The cells in sight, out to whole pixels of a picture. On the infinite plane those are a quadtree's own
   * squares, which start one row down.
   * @param {Rectangle | null} board A bounded board, beyond which nothing is drawn.
   * @returns {Rectangle}
   */
  region(board) {
    const { scale } = this;
    /** @type {(from: number, to: number, start: number, length: number) => [number, number]} */
    const span = (from, to, start, length) => {
      const first = Math.max(board ? 0 : -Infinity, Math.floor((from - start) / scale) * scale);
      return [
        start + first,
        Math.min(length, Math.ceil((to - start) / scale) * scale, first + 4096 * scale) - first,
      ];
    };
    const [[left, top], [right, bottom]] = [this.toCell(0, 0), this.toCell(this.width, this.height)];
    const [x, width] = span(left, right, board?.x ?? 0, board?.width ?? Infinity);
    const [y, height] = span(top, bottom, board?.y ?? 1, board?.height ?? Infinity);
    return { x, y, width, height };
  }
}
