// Tells a browser that lacks what the pages use. So that any can parse it, this is ES3, and no module.

if (
  !(
    window.CSS &&
    CSS.supports("(width: 1cqw) and (height: 1dvh) and (translate: 0) and (zoom: 1) and selector(:has(a))") &&
    "showModal" in document.createElement("dialog") &&
    "structuredClone" in window &&
    "findLast" in []
  )
) {
  /** @type {HTMLElement} */ (document.getElementById("old-browser")).removeAttribute("hidden");
}
