// Nobody can scroll a TV, so what is too long for its place is made smaller.

const SMALLEST_PERCENT = 40;

/**
 * Lowers `--fit` from 1 until the content fits. The style sheet says what that shrinks.
 * @param {HTMLElement} box
 */
export function fit(box) {
  const parts = [box, ...box.querySelectorAll(".name")];
  for (let percent = 100; percent >= SMALLEST_PERCENT; percent -= 5) {
    box.style.setProperty("--fit", String(percent / 100));
    if (box.scrollHeight <= box.clientHeight + 1 && parts.every((part) => part.scrollWidth <= part.clientWidth + Number(part === box))) return;
  }
}
