// Igloo Pop's rules, as a reminder.

import { t } from "../words.js";

export default [
  [t("Shake"), t("Lay nine cards face up. Everyone grabs an igloo at the same time, shakes it and listens: it holds 2 to 13 beads. No looking underneath!")],
  [t("Stake"), t("Think you know? Put one of your thalers in the igloo, and the igloo on a card that shows that number. If not, put it back. Then try the next one.")],
  [t("Check"), t("When nobody wants another igloo, enter each one here. Of the igloos that fit a card, the fullest wins it. Right thalers go home. The winner takes the others' wrong ones.")],
  [t("Win"), t("The game ends when someone has no thalers of their own left, or the cards run low. A card is worth its stars, and each thaler one point.")],
];
