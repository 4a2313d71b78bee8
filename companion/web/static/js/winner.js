// Brings the end of a game into view, wherever the last move left the page.

/** @type {Element | null} */
let shown = null;

/** @param {boolean} finished Before then, what is in suspense is not yet the result. */
export function showWinner(finished) {
  const title = document.querySelector(finished ? ".winner h1, [data-suspense] h1" : ".winner h1");
  if (title && title !== shown) {
    scrollTo(0, 0);
    title.scrollIntoView({ block: "nearest" });
  }
  shown = title;
}
