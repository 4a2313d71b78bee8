// The hall of fame on a phone.

import { nameEvening } from "./evening.js";

nameEvening(document);

// Each request does some of the counting.
if (document.getElementById("counting")) setTimeout(() => location.reload(), 1000);
