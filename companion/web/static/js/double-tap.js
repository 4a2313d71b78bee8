/**
 * A button's attributes, so that a double tap acts once. After a tap, every button with the same `key` ignores
 * taps until `act` has finished and `milliseconds` have passed.
 * @param {{local: Record<string, unknown>, set: (changes: Record<string, unknown>) => void}} context
 * @param {{key: string, milliseconds: number, act: () => unknown}} button
 */
export function guardDoubleTap({ local, set }, { key, milliseconds, act }) {
  async function onclick() {
    if (local[key]) return;
    set({ [key]: true });
    await Promise.all([act(), new Promise((resume) => setTimeout(resume, milliseconds))]);
    set({ [key]: false });
  }
  return { onclick, "aria-disabled": local[key] || null };
}
