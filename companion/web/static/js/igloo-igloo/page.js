// Igloo Igloo's page: the start, the final count, the referee or the result.

import { bar } from "../table.js";
import { t } from "../words.js";
import { board } from "./board.js";
import { finalCount } from "./count.js";
import { draftOf, keep, newDraft } from "./draft.js";
import { referee } from "./referee.js";
import { islands, result, strip } from "./score.js";
import { start } from "./start.js";

export default function page(context) {
  const { game, playing } = context;
  if (game.finished) return ending(context);
  const draft = playing && draftOf(context);
  if (draft?.open || (draft && game.state.stage === "start")) return finalCount(context);
  return game.state.stage === "start" ? start(context) : referee(context);
}

function ending(context) {
  const { game, local, playing, play } = context;
  const recount = playing && game.state.tallied;
  // Ready for an undo. In a refereed game, only the phone that counted or undid goes back to the count.
  if (recount && local.counted !== game.revision) {
    local.counted = game.revision;
    // A look at an old game must not replace the stored draft of another.
    if (draftOf(context)) keep(context, newDraft(game, local.draft.open));
    else local.draft = newDraft(game, false);
  }
  function undo() {
    if (recount) keep(context, newDraft(game));
    return play({ type: "undo", target: game.latest.revision });
  }
  return [
    strip(context),
    result(context),
    board(context, game.state),
    islands(game, t("The islands")),
    bar(context, null, null, { undo: game.latest && { says: game.latest.says, action: undo } }),
  ];
}
