// Igloo Pop in the round editor.

import { cardName, sameCard } from "../pieces.js";
import { t } from "../words.js";

/** @typedef {{numbers: number[], copy: number, face_up: boolean}} Card */

/** @type {import("../context.js").Edits} */
export default {
  closer: "resolve",

  additions({ state }, moves) {
    const card = moves.find(({ event }) => event?.type === "claim")?.event?.card ?? state.cards[0]?.numbers ?? [2];
    return [{ label: t("A forgotten igloo"), event: { type: "claim", player: 0, card, igloo: null } }];
  },

  ask({ code, move, event, met: { state } }) {
    if (code === "game-not-over" && event) {
      return {
        question: t("Then game {game} was not over yet. What did you do?", state.long_game),
        answers: [
          { label: t("We began a new game"), change: { target: move, event: { ...event, early: true } } },
          { label: t("We played on"), change: { target: move, event: null } },
        ],
      };
    }
    if (code !== "too-many-cards") return null;
    const isStaked = (/** @type {Card} */ card) => state.claims.some((/** @type {{card: Card}} */ claim) => sameCard(claim.card, card));
    return {
      question: t("That makes ten cards face up. Change the other igloo's card too, or say which card was not there."),
      answers: state.cards.filter((/** @type {Card} */ card) => card.face_up && !isStaked(card)).map((/** @type {Card} */ card) => ({
        label: cardName(card),
        change: { before: move, event: { type: "turn-down", card: card.numbers, card_copy: card.copy } },
      })),
    };
  },
};
