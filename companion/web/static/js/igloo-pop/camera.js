// The one photo button: it opens the phone's camera, and sends the picture to be read.

import { h, page, toast } from "../dom.js";
import { linkIsUp, SLOW_MS } from "../link.js";
import { icon, sameCard } from "../pieces.js";
import { newId, request, send } from "../server.js";
import { t } from "../words.js";

/** @typedef {import("../context.js").Context} Context */

const LONGER_SIDE = 2400;
const QUALITY = 0.88;
const RETRIES = 30;
const STALLED_MS = 30_000; // then another photo may be taken

// It stands outside the part that is redrawn, so that it is still there when the camera comes back.
const input = /** @type {HTMLInputElement} */ (h("input", { type: "file", accept: "image/*", capture: "environment", hidden: true }));
document.body.append(input);

/**
 * The bar's main step, as `[label, action]`.
 * @param {Context} context
 * @returns {[string, (() => void) | null]}
 */
export function photoStep(context) {
  return context.local.reading ? [t("Reading the photo…"), null] : [t("Take a photo"), () => takePhoto(context, true)];
}

/** The same, small, beside another step. @param {Context} context @param {boolean} isCheck */
export function photoButton(context, isCheck) {
  const [label, action] = photoStep(context);
  const attributes = { "aria-label": label, "aria-busy": !action, disabled: !action, onclick: () => takePhoto(context, isCheck) };
  return h("button.camera", attributes, icon("camera"));
}

/**
 * The photo belongs to the round in which the camera was opened.
 * @param {Context} context
 * @param {boolean} isCheck Otherwise the players are still staking, and only the cards are read.
 */
export function takePhoto(context, isCheck) {
  const { round, set } = context;
  input.onchange = async () => {
    const photo = input.files?.[0];
    input.value = "";
    if (!photo) return;
    set({ reading: true });
    const stalled = setTimeout(() => set({ reading: false }), STALLED_MS);
    const query = new URLSearchParams(isCheck ? { id: newId(), round } : {});
    const waiting = setTimeout(toast, SLOW_MS, t("This needs the link to the table. It will go on as soon as that is back."));
    await linkIsUp();
    clearTimeout(waiting);
    const answer = await send("PUT", `/_table/${page.table}/photo?${query}`, await shrink(photo), toast, RETRIES);
    clearTimeout(stalled);
    set({ reading: false });
    if (answer?.igloos) localStorage.setItem("knows-photos", "yes");
    else if (answer) useCards(context, answer.cards, isCheck);
    scrollTo(0, 0);
  };
  input.click();
  request("POST", `/_table/${page.table}/camera`);
}

/** A file that the browser cannot open goes as it is: the server reads it, or says why not. @param {Blob} photo */
async function shrink(photo) {
  const bitmap = await createImageBitmap(photo).catch(() => null);
  const scale = bitmap ? LONGER_SIDE / Math.max(bitmap.width, bitmap.height) : 1;
  if (!bitmap || scale >= 1) return photo;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: bitmap.width * scale, height: bitmap.height * scale });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return (await new Promise((done) => canvas.toBlob(done, "image/jpeg", QUALITY))) ?? photo;
}

/**
 * With no igloo to read, several cards are dealt, and a single one is chosen for the next claim.
 * @param {Context} context @param {object[]} seen @param {boolean} isCheck
 */
function useCards({ game, set, play }, seen, isCheck) {
  /** @type {{numbers: number[]}[]} */
  const cards = game.state.cards.filter((/** @type {object} */ card) => seen.some((other) => sameCard(other, card)));
  if (!cards.length) return toast(t("No sticker of a card in play shows in that photo."));
  if (isCheck && cards.length === 1) return set({ card: cards[0], read: true });
  play({ type: "deal", cards: cards.map(({ numbers }) => numbers), round: game.state.round }, { says: t("The cards in the photo") });
  if (isCheck) toast(t("That photo shows cards, but no igloo's sticker. Turn the staked igloos over."));
}
