// The rules reminder.

import { t } from "../words.js";

export default [
  [t("Play a card"), t("Draw 4 balloons in a line for each player. Everyone plays a card, and the highest card chooses a line first. On a tie, go clockwise from the flag. Each card works only once.")],
  [t("Let them fly"), t("9 and 10 go upright, 7 and 8 sideways, and the others either way. With 3 or 4 you may drop an end balloon, and with 1 or 2 a middle one. You may flip your line, but not shuffle it.")],
  [t("Pop!"), t("4 or more touching balloons of one colour pop: count them and take away 2. White is any colour. 2 or more touching stars pop too: count them and take away 1. Corners do not count as touching.")],
  [t("Pop again!"), t("The balloons underneath float up, and may pop as well. When there are several series, you choose which goes first. With bonus points, each series after your first gives 1 more.")],
  [t("Who wins?"), t("After 8 rounds, an empty column gives 1 point, and each empty row among the top three gives 3. The most points win. On a tie, the fewest balloons win.")],
];
