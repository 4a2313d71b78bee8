// What one phone asks of another: to show or give up its secrets, or to hand a seat on. The owner may answer for anyone.

import { h } from "./dom.js";
import { send } from "./server.js";
import { t, together } from "./words.js";

/** @typedef {import("./context.js").Game} Game */

/** @param {Game} game @param {boolean} isOwner */
export function requests(game, isOwner) {
  return [game.request && aboutSecrets(game, game.request, isOwner), game.asking.map((asked) => aboutSeat(game, asked, isOwner))];
}

/** @param {Game} game @param {import("./context.js").Request} asked @param {boolean} isOwner */
function aboutSecrets(game, { id, by, waiting, shows_secrets: shows, refusal }, isOwner) {
  const answer = (/** @type {boolean} */ agrees) => ({ onclick: () => send("POST", `/_table/games/${game.id}/answer`, { id, agrees }) });
  const mine = waiting.filter((seat) => game.mine.includes(seat));
  const hasAsked = localStorage.getItem("request") === id;
  if (mine.length && !refusal) {
    const facts = { asker: by.length ? names(game, by) : t("Another phone"), names: names(game, mine) };
    return panel(id,
      h("b", { role: "alert" }, shows
        ? t("{asker} says that the game is over. Show everyone the secrets of {names}?", facts)
        : t("{asker} would like to correct the game, which removes a secret entry of {names}.", facts)),
      [h("button.grow", answer(false), shows ? t("Not yet") : t("No")), h("button.grow.go", answer(true), shows ? t("Yes, show them") : t("Yes, go ahead"))]);
  }
  const facts = { names: names(game, waiting) };
  return (hasAsked || !refusal) && panel(id,
    h("b", { role: "status" }, refusal ?? (shows ? t("Waiting for {names} to show their secrets…", facts) : t("Waiting for {names} to agree…", facts))),
    [
      hasAsked && h("button.grow", answer(false), refusal ? t("OK") : t("Cancel")),
      isOwner && !refusal && h("button.grow", answer(true), t("Allow it as the owner")),
    ]);
}

/**
 * The phone's number lets everyone see which phone it is that asks.
 * @param {Game} game @param {Game["asking"][number]} asked @param {boolean} isOwner
 */
function aboutSeat(game, { phone, seat, by }, isOwner) {
  const answer = (/** @type {boolean} */ agrees) => ({ onclick: () => send("POST", `/_table/games/${game.id}/seats/answer`, { phone, seat, agrees }) });
  const facts = { name: game.players[seat].name, phone, names: names(game, by) };
  const asOwner = isOwner && !game.mine.includes(seat);
  if (localStorage.getItem("phone") === `${phone}`) {
    return panel(`seat ${phone}`,
      [h("b", { role: "status" }, t("This is phone {phone}. {name}'s seat has secrets, so it must be handed over.", facts)),
        h("p.small", {}, t("Say yes on the phone that has it. If that is lost or flat, the owner can say yes."))],
      [h("button.grow", answer(false), t("Cancel")), asOwner && h("button.grow", answer(true), t("Allow it as the owner"))]);
  }
  return (asOwner || game.mine.includes(seat)) && panel(`seat ${phone}`,
    [h("b", { role: "alert" }, t("Phone {phone} asks for {name}'s seat, and would see its secrets.", facts)),
      by.length > 0 && h("p.small", {}, t("That is the phone of {names}.", facts))],
    [h("button.grow", answer(false), t("No")), h("button.grow", answer(true), asOwner ? t("Allow it as the owner") : t("Hand it over"))]);
}

/** @param {string} key @param {unknown} text @param {unknown[]} buttons */
function panel(key, text, buttons) {
  return h("section.panel", { "data-key": key, "aria-label": t("A request") }, text, buttons.some(Boolean) && h("div.row", {}, buttons));
}

/** @param {Game} game @param {number[]} seats */
function names({ players }, seats) {
  return together(seats.map((seat) => players[seat].name));
}
