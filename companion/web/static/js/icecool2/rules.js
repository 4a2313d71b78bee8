// ICECOOL2's rules, as a reminder.

import { t } from "../words.js";

export default [
  [t("Flick"), t("Each round has a catcher, and the others run. Take one flick each, clockwise, starting on the catcher's left.")],
  [t("Fish and catches"), t("Slide right through a door with your fish on it: take the fish and draw a secret card. Touch the catcher, whoever moved: hand over your ID, and play on.")],
  [t("End of a round"), t("It ends when a runner has 3 fish or all are caught. Draw a card for each ID you hold, your own too. Once everyone has been the catcher, add up your cards: most points wins, then most cards.")],
  [t("Abilities"), t("Turn cards face up to use them, once each. They still score. Two 1s: flick again. Two 2s: move any fish to another door, but not a door of the room where its penguin is. One 1: call its task before you flick, and draw a card if you pull it off. One task a turn.")],
  [t("Two players, or six and more"), t("Two players play 4 rounds, and it takes two catches to end one. After the first, the runner starts over and flicks at once. From six players there are two catchers, each keeping the IDs they take.")],
  [t("Tournament"), t("Every card is worth 1 point, and has no ability.")],
  [t("Race"), t("Each team has two penguins and flicks one of them a turn, partners in turn. Collect all your fish, then get both into the goal box. Teams that are a turn behind play it, and share the win if they get there too.")],
];
