// Cards from a photo of their stickers: one card is chosen, and several are dealt.

import { h, page, toast } from "../dom.js";
import { sameCard } from "../pieces.js";
import { send } from "../server.js";
import { t } from "../words.js";

export function photoButton({ game, local, set, play }, chooseCard) {
  async function read({ target }) {
    const [photo] = target.files;
    if (!photo) return;
    set({ reading: true });
    const answer = await send("PUT", `/_table/${page.table}/photo`, photo);
    target.value = "";
    set({ reading: false });
    if (!answer) return;
    const cards = game.state.cards.filter((card) => answer.cards.some((seen) => sameCard(seen, card)));
    if (cards.length > 1) play({ type: "deal", cards: cards.map(({ numbers }) => numbers), round: game.state.round });
    else if (cards.length) chooseCard(cards[0]);
    else toast(t("No sticker of a card in play shows in that photo."));
  }
  return page.table && h("label.button.quiet", {},
    local.reading ? t("Reading the photo…") : t("Cards with stickers? Take a photo"),
    h("input.unseen", { type: "file", accept: "image/*", onchange: read }));
}
