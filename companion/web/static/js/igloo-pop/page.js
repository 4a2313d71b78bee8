// Igloo Pop's page: the scores, then whatever the round needs now.

import { h } from "../dom.js";
import { notices } from "../pieces.js";
import { bar, scores } from "../table.js";
import { t, tn } from "../words.js";
import { claimList } from "./claims.js";
import { ending } from "./ending.js";
import { entry } from "./entry.js";
import { resolution } from "./resolution.js";
import { station } from "./station.js";

export default function iglooPop(context) {
  const { game, check, local, playing } = context;
  const { state } = game;
  const checking = state.claims.length > 0 || Boolean(check?.card);
  if (local.round !== state.round) Object.assign(local, { round: state.round, card: null, player: null, fixing: null, read: false, unfolded: false, weeding: false });
  // Once read, or once anyone begins the next check, the last round's story makes way.
  local.read ||= checking;
  const telling = Boolean(state.resolution) && !checking && !(local.read && playing);
  const over = Boolean(state.ending);
  if (local.telling !== (telling || over)) scrollTo(0, 0);
  local.telling = telling || over;

  return [
    scores(context, { detail: (seat) => thalersLeft(state.seats[seat]) }),
    !over && state.last_round && h("div.notice.row.centre", {}, t("Last round!"),
      playing && !checking && context.countDown && h("button.go", { onclick: context.countDown }, t("1, 2, 3, shake!"))),
    over ? ending(context) : station(context),
    over && notices([context.notice]),
    over || telling ? resolution(game) : playing && entry(context),
    !over && !telling && claimList(context),
    playing && bar(context, ...nextStep(context, over, telling)),
  ];
}

function thalersLeft({ own }) {
  return h("span", { class: own <= 2 && "bad", title: t("Own thalers left") }, tn("{n} left", "{n} left", own));
}

function nextStep({ game, check, set, play, supply, countDown }, over, telling) {
  const { round, claims, long_game, last_round } = game.state;
  if (game.finished) return [];
  if (over) return [t("Start game {game}", { game: long_game.game + 1 }), () => play({ type: "next-game", round })];
  if (telling) return [t("Next round"), () => set({ read: true })];
  if (claims.length) {
    const estimated = Object.keys(check?.estimates ?? {}).length > 0;
    return [t("Who wins?"), () => (estimated ? supply({ kind: "confirm" }) : play({ type: "resolve", round }))];
  }
  if (check?.card) return [t("Who wins?"), null, { loud: false }];
  // A round without claims changes nothing, unless it is the last.
  if (last_round) return [t("Nobody staked"), () => play({ type: "resolve", round, if_revision: game.revision }), { loud: false }];
  return countDown ? [t("1, 2, 3, shake!"), countDown, { loud: false }] : [t("Who wins?"), null, { loud: false }];
}
