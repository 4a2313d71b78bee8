// Igloo Pop's options.

import { h } from "../dom.js";
import { choice } from "../pieces.js";
import { t } from "../words.js";

export default {
  players: [2, 6],
  defaults: { long_game: false, ending: "last-round" },
  form: (options, change) => [
    choice(options.long_game,
      [[false, t("One game"), t("most points wins")], [true, t("Long game"), t("until someone has 100")]],
      (long_game) => change({ long_game })),
    h("details", {}, h("summary", {}, t("When the cards run low")),
      choice(options.ending,
        [["last-round", t("One last round"), t("English rules")], ["stop", t("Stop at once"), t("French rules")]],
        (ending) => change({ ending }))),
  ],
  header: ({ long_game, ending }, players, { deck }) => ({ long_game, ending, ...(deck && { deck }) }),
};
