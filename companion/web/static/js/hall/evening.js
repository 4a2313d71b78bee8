// Whether it is still tonight. This screen's clock decides, since the server's may be wrong.

/** @param {number} ends In seconds since 1970. */
export function isOver(ends) {
  return Date.now() / 1000 > ends;
}

/** @param {ParentNode} hall */
export function nameEvening(hall) {
  const heading = /** @type {HTMLElement | null} */ (hall.querySelector("#evening"));
  if (heading && isOver(Number(heading.dataset.ends))) heading.textContent = heading.dataset.afterwards ?? "";
}
