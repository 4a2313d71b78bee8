// Keeps the microphone or the camera open for as long as it is wanted: a phone takes both away as it sleeps.

import { t } from "../words.js";

const RETRY_MS = 2000;

export class Device {
  /** @type {MediaStream | null} */ stream = null;
  /** @type {string | null} */ problem = null;
  wanted = false;
  #isOpening = false;
  #triedAt = 0;
  #constraints;
  #use;

  /**
   * @param {MediaStreamConstraints} constraints
   * @param {(stream: MediaStream) => Promise<void>} use
   */
  constructor(constraints, use) {
    this.#constraints = constraints;
    this.#use = use;
  }

  get track() {
    return this.stream?.getTracks()[0];
  }

  get isOpen() {
    return this.track?.readyState === "live" && !this.track.muted;
  }

  /** @param {boolean} wanted */
  async want(wanted) {
    [this.wanted, this.problem, this.#triedAt] = [wanted, null, 0];
    await this.keepUp();
  }

  /** Opens or closes the device as wanted. The page calls this after each report. */
  async keepUp() {
    if (!this.wanted) this.close();
    if (!this.wanted || this.isOpen || this.#isOpening || document.hidden || Date.now() - this.#triedAt < RETRY_MS) return;
    this.close();
    this.#isOpening = true;
    try {
      this.stream = await navigator.mediaDevices.getUserMedia(this.#constraints);
      await this.#use(this.stream);
      this.problem = null;
    } catch (error) {
      this.close();
      const { name } = /** @type {Error} */ (error);
      // Asking again and again would only put the browser's question back on the screen.
      this.wanted &&= name !== "NotAllowedError";
      this.problem = name === "NotAllowedError" ? t("The browser said no. Allow it in the settings for this site, and try again.")
        : name === "NotFoundError" ? t("This device has none.") : t("Another app may be using it. Close that app.");
    } finally {
      [this.#isOpening, this.#triedAt] = [false, Date.now()];
    }
  }

  close() {
    for (const track of this.stream?.getTracks() ?? []) track.stop();
    this.stream = null;
  }
}
