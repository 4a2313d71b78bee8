// On a short screen, a question's buttons lie over the board.

/** Scrolls the square that is asked about out from under them, once for each choice. @param {import("../context.js").Context} context */
export function keepSquareInSight({ local }) {
  const choice = JSON.stringify([local.pick, local.setUp]);
  if (local.inSight === choice) return;
  local.inSight = choice;
  queueMicrotask(() => {
    const [square, buttons] = [".square.selected", ".asking"].map((part) => document.querySelector(part)?.getBoundingClientRect());
    if (square && buttons && square.bottom > buttons.top) scrollBy(0, square.bottom - buttons.top + 6);
  });
}
