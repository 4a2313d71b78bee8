// The forms that rename, merge or reassign a player. The server may ask before it goes ahead.

import { inReadingOrder } from "../direction.js";
import { send } from "../server.js";

for (const form of document.forms) {
  const { naming: method, ask } = form.dataset;
  if (!method) continue;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (ask && !confirm(ask)) return;
    const name = new FormData(form).get("name");
    let answer = await send(method, form.action, { name });
    if (answer?.ask && confirm(inReadingOrder(answer.ask))) answer = await send(method, form.action, { name, merge: true });
    if (answer?.page) location.replace(answer.page);
  };
}
