// The phone's camera. It gives one picture each time the table has changed and come to rest.

import { Device } from "./device.js";

const LONGEST_SIDE = 2560;
const [WIDTH, HEIGHT] = [128, 72]; // of the thumbnail, in which a thaler is two or three pixels wide
const CHANGE = 20; // levels of 255
const RESTLESS_MS = 3000; // someone may fidget at the picture's edge for ever

export class Camera extends Device {
  /** @type {Uint8ClampedArray | null} */ #previous = null;
  /** @type {Uint8ClampedArray | null} */ #taken = null;
  #currentAt = 0;
  #video;

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    super({ video: { facingMode: "environment", width: { ideal: LONGEST_SIDE }, height: { ideal: 1440 } } }, (stream) => {
      video.srcObject = stream;
      return video.play();
    });
    this.#video = video;
  }

  /** Makes the next picture count as changed, whatever it shows. */
  forget() {
    [this.#previous, this.#taken, this.#currentAt] = [null, null, Date.now()];
  }

  /** @returns {Promise<Blob | null>} */
  async newPicture() {
    const { videoWidth: width, videoHeight: height } = this.#video;
    if (!this.isOpen || !width) return null;
    const thumbnail = this.#draw(WIDTH, HEIGHT).getImageData(0, 0, WIDTH, HEIGHT).data;
    const [isStill, hasChanged] = [isAlike(thumbnail, this.#previous), !isAlike(thumbnail, this.#taken)];
    this.#previous = thumbnail;
    if (hasChanged && !isStill && Date.now() - this.#currentAt < RESTLESS_MS) return null;
    this.#currentAt = Date.now();
    if (!hasChanged) return null;
    this.#taken = thumbnail;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
    return new Promise((resolve) => this.#draw(width * scale, height * scale).canvas.toBlob(resolve, "image/jpeg", 0.9));
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  #draw(width, height) {
    const pen = /** @type {CanvasRenderingContext2D} */ (Object.assign(document.createElement("canvas"), { width, height }).getContext("2d"));
    pen.imageSmoothingQuality = "high"; // or the thumbnail keeps the sensor's noise
    pen.drawImage(this.#video, 0, 0, width, height);
    return pen;
  }
}

/**
 * @param {Uint8ClampedArray} thumbnail
 * @param {Uint8ClampedArray | null} other
 */
function isAlike(thumbnail, other) {
  return other !== null && thumbnail.every((level, at) => Math.abs(level - other[at]) < CHANGE);
}
