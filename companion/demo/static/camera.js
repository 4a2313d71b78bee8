// Points the phone's camera at the demo's drawn table, so that no real camera or file dialog opens.

const phone = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));

/** @param {Event} event */
async function shoot(event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (!input.matches("input[capture]")) return;
  event.preventDefault();
  const roll = new DataTransfer();
  roll.items.add(new File([await (await fetch("/_demo/table.jpg")).blob()], "table.jpg", { type: "image/jpeg" }));
  input.files = roll.files;
  input.dispatchEvent(new Event("change"));
}

function watch() {
  phone.contentDocument?.addEventListener("click", shoot);
}

phone.addEventListener("load", watch);
watch();
