// While the link is down, a round goes on: fish, catches and cards may wait side by side.

const SIDE_BY_SIDE = ["fish", "catch", "card"];

/**
 * The attribute of a button that stays live while entries wait.
 * @param {import("../context.js").Context} context
 * @param {string} type
 * @param {number} player
 * @param {number} room How many such entries the game could take, as it was last shown.
 */
export function queues({ waiting = [] }, type, player, room) {
  const alike = waiting.filter(({ event }) => event.type === type && event.player === player);
  return { "data-queues": alike.length < room && waiting.every(({ event }) => SIDE_BY_SIDE.includes(event.type)) };
}
