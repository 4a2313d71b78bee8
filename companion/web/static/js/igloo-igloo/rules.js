import { t } from "../words.js";

export default [
  [t("Getting ready"), t("Cover the sea with ice, all but the four middle squares: they get a fish each. Take turns to put your Inuit on the outer ring.")],
  [t("First, melt a tile"), t("Take an empty face-down tile beside water, or from the outer ring if there is none. Fish and bears appear on its square. Pack ice stays and gets a fox. A drift pushes a line of tiles one square. A tile with a red frame is yours to keep, in secret.")],
  [t("Then spend 3 action points"), t("A step costs 1. A kayak trip costs 3, and so does an igloo, on a tile with your Inuk and no other tribe. A fox on your tile, or a fish beside it, costs its number.")],
  [t("Tiles with a red frame"), t("Play one of each kind in a turn, at most. A thaw sinks a face-down tile beside water, unless it has an igloo. Endurance gives more action points. A harpoon catches an animal for free. An animal move shares 3 steps among the animals.")],
  [t("Beware of the bear"), t("It eats the fish and foxes that it meets. Inuit harpoon it, hide in their own igloo, or flee to a corner. Only a harpoon catches a bear.")],
  [t("Who wins?"), t("The game ends when nothing can melt. Your animals score their numbers. On each island an Inuk has strength 1 and an igloo 2: the strongest get a point a tile, and the next strongest half of that. All alone? Multiply the tiles by themselves! A tie goes to the larger catch.")],
  [t("Expert game"), t("Nobody may enter a tile with another tribe's igloo. Islands of 1, 2, 3, 4, 5 and 6 or more tiles are worth 1, 3, 6, 10, 15 and 21, even if you are alone.")],
];
