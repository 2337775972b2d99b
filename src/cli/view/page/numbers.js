// Numbers and places, as people type them.

/** @import { Rectangle } from "./camera.js" */

const GROUPED = /^-?[1-9]\d{0,2}(,\d{3})+$/;

/** @type {(text: string) => number} */
export function readNumber(text) {
  const plain = text.toLowerCase().replace(/[\s_]/g, "");
  const [, digits, suffix, power] =
    /^(-?[\d.]+(?:e\d+)?)([kmg]?)(?:\^(\d+))?$/.exec(
      GROUPED.test(plain) ? plain.replaceAll(",", "") : plain,
    ) ?? [];
  const number = Number(digits) ** Number(power ?? 1) * 1000 ** (suffix ? 1 + "kmg".indexOf(suffix) : 0);
  if (!Number.isSafeInteger(number))
    throw new Error(`“${text.trim()}” is not a whole number, such as 5000, 1M or 2^20.`);
  return number;
}

/**
 * Reads `x, y`, or a region such as `x,y,3x4`, and gives the middle of that.
 * @type {(text: string) => [number, number]}
 */
export function readPlace(text) {
  const { x, y, width, height } = readRectangle(text);
  return [x + width / 2, y + height / 2];
}

/**
 * Reads a region such as `x,y,3x4`. A place of one cell is no region.
 * @type {(text: string) => Rectangle | null}
 */
export function readRegion(text) {
  const cells = readRectangle(text);
  return cells.width > 1 || cells.height > 1 ? cells : null;
}

/**
 * Reads a place or a region. Commas may mark thousands if a space parts the numbers.
 * @type {(text: string) => Rectangle}
 */
function readRectangle(text) {
  const words = text
    .replace(/^\((.*)\)$/, "$1")
    .trim()
    .split(/\s*[,;]?\s+,?/);
  const parts = words.flatMap((word) => (words.length > 1 && GROUPED.test(word) ? [word] : word.split(",")));
  if (parts.some((part) => /^0\d\d$/.test(part)))
    throw new Error("Give both x and y, with a space between them, as in 1,000, 2,000.");
  const [x, y, size = "1", ...rest] = parts;
  const [width, height = width, ...sides] = size.split(/[x×]/i).map(readNumber);
  if (y === undefined || rest.length > 0 || sides.length > 0)
    throw new Error("Give a place as x, y, or a region as x, y, WIDTHxHEIGHT.");
  return { x: readNumber(x), y: readNumber(y), width, height };
}
