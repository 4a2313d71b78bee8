// A stream sends its first view whole, and after that only what has changed.

/** Calls `show` with each view, as a copy that it may keep or alter. @param {EventSource} source @param {(view: any, isFirst: boolean) => void} show */
export function onViews(source, show) {
  /** @type {{view?: unknown}} */
  const latest = {};
  /** @param {[(string | number)[], unknown][]} changes */
  function apply(changes) {
    const isFirst = !("view" in latest);
    for (const [path, value] of changes) {
      const steps = ["view", ...path];
      const last = steps.pop() ?? "view";
      steps.reduce((/** @type {any} */ holder, step) => holder[step], latest)[last] = value;
    }
    show(JSON.parse(JSON.stringify(latest.view)), isFirst);
  }
  source.onmessage = ({ data }) => apply([[[], JSON.parse(data)]]);
  source.addEventListener("changes", ({ data }) => apply(JSON.parse(data)));
}
