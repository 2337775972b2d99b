// Dragging, pinching and the wheel.

/** @typedef {[number, number]} Pixel */
/**
 * @typedef {object} Listeners
 * @property {(left: number, top: number) => void} pan
 * @property {(steps: number, at: Pixel) => void} zoom
 * @property {(at: Pixel | null) => void} point
 */

/** A touchpad sends many small turns, which add up to a step. */
const TURN = 50;

/** @type {(canvas: HTMLCanvasElement, listeners: Listeners) => void} */
export function followGestures(canvas, { pan, zoom, point }) {
  /** @type {Map<number, Pixel>} The fingers, or the mouse, that are down. */
  const pressed = new Map();
  /** The distance between two fingers at which the zoom is right as it is. */
  let restingSpread = 0;
  let turned = 0;

  /**
   * A wheel event's own offset is rounded, and a pixel may be thousands of cells.
   * @type {(event: MouseEvent) => Pixel}
   */
  function pixelOf(event) {
    const { left, top } = canvas.getBoundingClientRect();
    return [Math.floor(event.clientX - left), Math.floor(event.clientY - top)];
  }

  /** @type {() => {middle: Pixel, spread: number}} */
  function grip() {
    const [first, second = first] = pressed.values();
    return {
      middle: [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2],
      spread: Math.hypot(first[0] - second[0], first[1] - second[1]),
    };
  }

  /** @param {PointerEvent} event */
  function release(event) {
    pressed.delete(event.pointerId);
    if (pressed.size > 0) restingSpread = grip().spread;
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    restingSpread = grip().spread;
  });
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("pointermove", (event) => {
    point(pixelOf(event));
    if (!pressed.has(event.pointerId)) return;
    const before = grip().middle;
    pressed.set(event.pointerId, pixelOf(event));
    const { middle, spread } = grip();
    pan(before[0] - middle[0], before[1] - middle[1]);
    const steps = Math.round(Math.log2(spread / restingSpread));
    if (!Number.isFinite(steps) || steps === 0) return;
    restingSpread *= 2 ** steps;
    zoom(steps, middle);
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      turned += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
      if (Math.abs(turned) < TURN) return;
      zoom(-Math.sign(turned), pixelOf(event));
      turned = 0;
    },
    { passive: false },
  );
}
