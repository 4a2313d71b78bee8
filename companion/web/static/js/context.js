// The shapes that the pages of all games share. This module has only types.

/**
 * @typedef {{type: string} & Record<string, any>} GameEvent
 * @typedef {{id: string, by: number[], waiting: number[], shows_secrets: boolean, refusal: string | null}} Request
 *
 * @typedef {object} Game A game as the server shows it to this phone.
 * @property {string} id
 * @property {string} game
 * @property {number} revision
 * @property {boolean} finished
 * @property {boolean} scores_only
 * @property {{name: string, colour: string}[]} players
 * @property {number[]} scores
 * @property {number[]} open_scores
 * @property {number[]} winners
 * @property {number[]} mine
 * @property {Request | null} request
 * @property {{revision: number, says: string, is_correction: boolean} | null} [latest] What an undo would take back.
 * @property {Record<string, any>} state The game's own.
 *
 * @typedef {object} Context
 * @property {Game} game
 * @property {boolean} playing
 * @property {any} check What the game's assistant adds, at a table.
 * @property {object | null} station
 * @property {string} round The name that the station's reports give this round.
 * @property {(observation: object, how?: import("./entering.js").How) => Promise<object | null>} supply
 * @property {Record<string, any>} local What has been half chosen on this screen.
 * @property {(changes: Record<string, unknown>) => void} set Changes `local`, and draws again.
 * @property {(event: GameEvent, how?: import("./entering.js").How) => Promise<object | null>} play
 * @property {(method: string, what: string, body?: object, complain?: (why: string) => void) => Promise<any>} fetchAbout
 * @property {{event: GameEvent, says: string}[]} waiting The events that are held up in the outbox.
 * @property {(start: EditStart) => void} editRound
 *
 * @typedef {object} EditStart
 * @property {number} [round] By default that of the latest change not yet applied, or else the last.
 * @property {number} [move]
 * @property {GameEvent} [late] An event to add to that round.
 * @property {() => void} [onAdded] Called once `late` is safe among the changes.
 *
 * @typedef {{target?: number, before?: number | null, event: GameEvent | null}} Change One of an edit's.
 * @typedef {{move: number, event: GameEvent | null, says: string}} Move Its `event` is null if it is a secret.
 * @typedef {Move & {round: number, code: string, why: string, met: Game, onwards: number[]}} Broken
 *
 * @typedef {object} Edits What a game adds to the round editor. All of it is optional.
 * @property {(game: Game, moves: Move[]) => {label: string, event: GameEvent}[]} [additions] What can be forgotten.
 * @property {string} [closer] The type of the event that ends a round. An addition goes before it.
 * @property {(event: GameEvent, moves: Move[]) => Change[]} [follow] What else in the round changes with this event.
 * @property {(broken: Broken) => {question: string, answers: {label: unknown, change: Change}[]} | null} [ask]
 *   What the table must say before a broken move can stand.
 */

export {};
