// A picture of the table: whole, with a marker on each claim, or a crop of one place.

import { h, page } from "../dom.js";
import { t } from "../words.js";

/**
 * @typedef {[x: number, y: number, radius: number]} Spot In parts of the picture's longer side.
 * @typedef {{name: string, shape: [width: number, height: number]}} Picture
 * @typedef {{spot: Spot, button: Element}} Marker
 */

const MARKER_PX = 48;
const MARGINS_PX = 36;
const WIDEST_PX = 524;
const TALLEST = 0.6; // of the screen
const CROP_RADII = 3.4;
const CLOSE_UP_RADII = 1;

/** @param {Picture} picture @param {Marker[]} markers @param {Spot[]} rings Places to circle in warning. */
export function wholePicture(picture, markers, rings) {
  const [width, height] = picture.shape;
  const scale = Math.min(Math.min(innerWidth - MARGINS_PX, WIDEST_PX) / width, (TALLEST * innerHeight) / height);
  const wanted = markers.map(({ spot: [x, y, radius] }) => [x * scale, (y - radius) * scale - MARKER_PX / 2]);
  const places = spread(wanted, [width * scale, height * scale]).map((place) => place.map((pixels) => pixels / scale));
  return h("div.picture", { style: `width: ${width * scale}px; aspect-ratio: ${width / height}` },
    h("img", { src: address(picture), alt: "" }),
    h("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
      markers.map(({ spot }, at) => [line(spot, places[at]), ring(spot)]),
      rings.map((spot) => ring(spot, "doubt"))),
    markers.map(({ button }, at) =>
      h("span.pin", { style: `left: ${(100 * places[at][0]) / width}%; top: ${(100 * places[at][1]) / height}%` }, button)));
}

/** @param {Picture} picture @param {Spot} spot @param {number} least The smallest radius to show the surroundings of. */
export function crop(picture, spot, least = 0) {
  const { image, viewBox } = cutOut(picture, spot, CROP_RADII * Math.max(spot[2], least));
  return h("div.picture.crop", {}, image, h("svg", { viewBox, "aria-hidden": true }, ring(spot, "doubt")));
}

/** One card or igloo, as large as it fits. @param {Picture} picture @param {Spot} spot */
export function closeUp(picture, spot) {
  return h("span.picture.crop.close-up", {}, cutOut(picture, spot, CLOSE_UP_RADII * spot[2]).image);
}

/** The whole picture as one button, with rings on what was found. @param {Picture} picture @param {Spot[]} found @param {(at: number[]) => void} point */
export function pointable(picture, found, point) {
  /** @param {MouseEvent & {currentTarget: Element}} event */
  function onclick({ currentTarget, clientX, clientY }) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    point([clientX - left, clientY - top].map((pixels) => Math.min(1, Math.max(0, pixels / Math.max(width, height)))));
  }
  const [width, height] = picture.shape;
  return h("button.picture.pointable", { style: `aspect-ratio: ${width / height}`, "aria-label": t("Photo"), onclick },
    h("img", { src: address(picture), alt: "" }),
    h("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, found.map((spot) => ring(spot))));
}

/** @param {Picture} picture @param {Spot} spot @param {number} reach From the spot's centre to each side of the square. */
function cutOut(picture, [x, y], reach) {
  const [left, top, side] = [x - reach, y - reach, 2 * reach];
  const style = `width: ${(100 * picture.shape[0]) / side}%; left: ${(-100 * left) / side}%; top: ${(-100 * top) / side}%`;
  return { image: h("img", { src: address(picture), alt: "", style }), viewBox: `${left} ${top} ${side} ${side}` };
}

/** @param {Picture} picture */
function address({ name }) {
  return `/_table/${page.table}/pictures/${encodeURIComponent(name)}.jpg`;
}

/** @param {Spot} spot @param {string} [kind] */
function ring([cx, cy, r], kind) {
  return h("circle", { cx, cy, r, class: kind });
}

/** From the spot's rim. @param {Spot} spot @param {number[]} to */
function line([x, y, radius], [x2, y2]) {
  const part = Math.min(1, radius / Math.hypot(x2 - x, y2 - y));
  return h("line", { x1: x + part * (x2 - x), y1: y + part * (y2 - y), x2, y2 });
}

/** Pushes the markers apart until none covers another, within the picture. @param {number[][]} places @param {number[]} size */
function spread(places, size) {
  for (let pass = 0; pass < 200; pass++) {
    for (const [at, one] of places.entries()) {
      for (const other of places.slice(at + 1)) {
        const overlaps = one.map((along, axis) => MARKER_PX - Math.abs(along - other[axis]));
        if (Math.min(...overlaps) <= 0) continue;
        const distance = Math.hypot(one[0] - other[0], one[1] - other[1]) || 1;
        for (const axis of [0, 1]) {
          // The pair's own nudge parts two that lie in line along an edge.
          const push = (2 * (one[axis] - other[axis])) / distance + (at % 2 ? 0.1 : -0.1);
          one[axis] += push;
          other[axis] -= push;
        }
      }
      for (const axis of [0, 1]) one[axis] = Math.min(Math.max(one[axis], MARKER_PX / 2), size[axis] - MARKER_PX / 2);
    }
  }
  return places;
}
