// What a table with the Giant or a hearing aid has besides. Other tables never load it.

import { aids } from "./aid.js";
import { giant, thoughts } from "./giant.js";
import { stakes, undoStake } from "./stakes.js";

export default { aids, giant, stakes, thoughts, undoStake };
