// Brings a final count that is being entered up to date with the moves that were made since it began.

/** @typedef {{ice: string[], tribes: {inuit: string[], igloos: string[], catch: number[]}[]}} Board */

/**
 * Only moves count. A board with no ice is from before the referee's set-up, and a draft of it is of a game played apart.
 * @param {Board | null} was
 * @param {Board} now
 */
export function hasMovedOn(was, now) {
  return !was || (was.ice.length > 0 && now.ice.length > 0 && JSON.stringify(was) !== JSON.stringify(now));
}

/**
 * @param {Board} draft
 * @param {Board} was The game's board when the draft was last in step with it.
 * @param {Board} now
 * @returns {Board}
 */
export function merged(draft, was, now) {
  return {
    ice: merge(draft.ice, was.ice, now.ice),
    tribes: draft.tribes.map((tribe, seat) => ({
      inuit: merge(tribe.inuit, was.tribes[seat].inuit, now.tribes[seat].inuit),
      igloos: merge(tribe.igloos, was.tribes[seat].igloos, now.tribes[seat].igloos),
      catch: merge(tribe.catch, was.tribes[seat].catch, now.tribes[seat].catch),
    })),
  };
}

/** What both the draft and the game gained, or both lost, counts once. @template T @param {T[]} draft @param {T[]} was @param {T[]} now */
function merge(draft, was, now) {
  const gained = without(without(now, was), without(draft, was));
  const lost = without(without(was, now), without(was, draft));
  return [...without(draft, lost), ...gained];
}

/** Takes one out for each of `others`. @template T @param {T[]} items @param {T[]} others */
function without(items, others) {
  const left = [...items];
  for (const other of others) if (left.includes(other)) left.splice(left.indexOf(other), 1);
  return left;
}
