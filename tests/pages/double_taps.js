// Plays a game by tapping at random, and taps each spot a second time. Returns what second taps did.
async ({ seed, gap: [least, most], avoid, mostTaps, game }) => {
  let state = seed;
  function random() {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  }
  const any = (all) => all[Math.floor(random() * all.length)];
  const label = (control) => control.ariaLabel ?? control.textContent;
  const realFetch = window.fetch;
  const [requests, open] = [[], new Set()];
  window.fetch = (...asked) => {
    const answer = realFetch(...asked);
    requests.push(asked[0]);
    open.add(answer);
    return answer.finally(() => open.delete(answer));
  };
  const everything = () => JSON.stringify([document.querySelector("main").innerHTML, localStorage, requests.length]);

  function tap(clientX, clientY, after) {
    window.clock.stopped = performance.now() + after;
    const target = document.elementFromPoint(clientX, clientY);
    for (const type of ["pointerdown", "pointerup", "click"]) {
      target.dispatchEvent(new PointerEvent(type, { clientX, clientY, bubbles: true, cancelable: true, isPrimary: true, detail: 1 }));
    }
  }

  const current = await import("/static/js/current-game.js");
  async function settle() {
    const isBusy = () => open.size || JSON.parse(localStorage.outbox).some((entry) => !entry.refusal);
    do await new Promise((resume) => setTimeout(resume));
    while (isBusy());
    const { revision } = await (await realFetch(game)).json();
    while (current.view.game.revision < revision) await new Promise((resume) => setTimeout(resume, 2));
  }

  const misfires = [];
  for (let taps = 0; taps < mostTaps && !current.view.game.finished; taps++) {
    const controls = [...document.querySelectorAll("main button:enabled:not([aria-disabled=true]), main summary, #messages button")]
      .filter((control) => control.checkVisibility() && !new RegExp(avoid).test(label(control)))
      .filter((control) => !control.matches(".score, .undo, .quiet, summary, .fan *") || random() < 0.1);
    if (!controls.length) continue;
    const group = any([...new Set(controls.map((control) => control.parentElement))]);
    const control = any(controls.filter((each) => each.parentElement === group));
    control.scrollIntoView({ block: "center" });
    const { x, y, width, height } = control.getBoundingClientRect();
    const [name, across, down] = [label(control), x + width / 2, y + height / 2];
    tap(across, down, 2000);
    await settle();
    const before = everything();
    tap(across + random() * 6, down + random() * 6, least + random() * (most - least));
    if (everything() !== before) misfires.push(name);
    await settle();
  }
  return { misfires, finished: current.view.game.finished };
};
