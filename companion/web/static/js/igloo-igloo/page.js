// Igloo Igloo's page: the start, the final count, the referee or the result.

import { bar, undoLatest } from "../table.js";
import { t } from "../words.js";
import { board } from "./board.js";
import { finalCount } from "./count.js";
import { draftOf, newDraft } from "./draft.js";
import { keepSquareInSight } from "./in-sight.js";
import { referee } from "./referee.js";
import { islands, result, strip } from "./score.js";
import { start } from "./start.js";
import { namingMoves } from "./waiting.js";

page.drafts = ["draft", "setUp", "moment", "pick"];

export default function page(shown) {
  const context = namingMoves(shown);
  keepSquareInSight(context);
  const { game, playing } = context;
  if (game.finished) return ending(context);
  const draft = playing && draftOf(context);
  if (draft?.open || (draft && game.state.stage === "start")) return finalCount(context);
  return game.state.stage === "start" ? start(context) : referee(context);
}

function ending(context) {
  const { game, local, playing } = context;
  const recount = playing && game.state.tallied;
  // Ready for an undo. In a refereed game, only a phone that was counting, or undid, goes back to the count.
  if (recount && !local.draft?.past.length) local.draft = newDraft(game, Boolean(local.draft?.open));
  const latest = undoLatest(context);
  function undo() {
    if (recount) local.draft = { ...local.draft, open: true, step: 0 };
    return latest.action();
  }
  return [
    strip(context),
    result(context),
    board(context, game.state),
    islands(game, t("The islands")),
    bar(context, null, null, { undo: latest && { ...latest, action: undo } }),
  ];
}
