// The photos that wait in the outbox. They are too large for `localStorage`, so IndexedDB has them.

import { request } from "./server.js";
import { t } from "./words.js";

const STORE = "photos";
const LONGER_SIDE = 2400;
const QUALITY = 0.88;

/** @type {Map<string, Promise<Blob>>} Those of this page, shrunk for sending. */
const shrunk = new Map();

/** Resolves once the photo would outlast a reload. On a phone with no room, it lasts as long as the page. @param {string} id @param {Blob} photo */
export async function keepPhoto(id, photo) {
  shrunk.set(id, shrink(photo));
  const bytes = await photo.arrayBuffer(); // a private window of Safari stores no Blob
  await inStore((store) => store.put(bytes, id)).catch(console.error);
}

/** @param {string} id */
export function forgetPhoto(id) {
  shrunk.delete(id);
  inStore((store) => store.delete(id)).catch(console.error);
}

/** Resolves as `request` does. @param {string} id @param {string} path */
export async function sendPhoto(id, path) {
  const bytes = shrunk.has(id) ? null : await inStore((store) => store.get(id)).catch(console.error);
  if (bytes) shrunk.set(id, shrink(new Blob([bytes])));
  if (shrunk.has(id)) return request("PUT", path, await shrunk.get(id));
  return { ok: false, status: 410, answer: { code: "photo-lost", error: t("This phone could not keep the photo. Take it again.") } };
}

/** @param {(store: IDBObjectStore) => IDBRequest} use @returns {Promise<any>} */
function inStore(use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(STORE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, "readwrite");
      const used = use(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(used.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** A file that the browser cannot open goes as it is: the server reads it, or says why not. @param {Blob} photo */
export async function shrink(photo) {
  const bitmap = await createImageBitmap(photo).catch(() => null);
  const scale = bitmap ? LONGER_SIDE / Math.max(bitmap.width, bitmap.height) : 1;
  if (!bitmap || scale >= 1) return photo;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: bitmap.width * scale, height: bitmap.height * scale });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return /** @type {Blob | null} */ (await new Promise((done) => canvas.toBlob(done, "image/jpeg", QUALITY))) ?? photo;
}
