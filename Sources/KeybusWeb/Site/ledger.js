/** @typedef {import("./keybus").Event} KeyEvent */

/** What a stream of events has opened, so that it can be closed when the bridge can't do that. */
export function ledger() {
  /** @type {Map<string, KeyEvent>} */
  const owed = new Map();
  let [time, heardAt] = [0, 0];
  /** @type {Record<string, KeyEvent["kind"]>} */
  const closers = { down: "up", attached: "detached", paused: "resumed", background: "foreground" };
  return {
    /** @param {KeyEvent} event */
    record({ kind, time: eventTime, device, key, code, usage, info }) {
      [time, heardAt] = [eventTime, performance.now()];
      const closer = closers[kind];
      const name = [closer || kind, device, code].join();
      if (!closer) owed.delete(name);
      else if (key) owed.set(name, { kind: closer, time, device, key, code, usage, flags: 0, modifiers: [], synthetic: true });
      else owed.set(name, info ? { kind: closer, time, device, info } : { kind: closer, time });
    },
    close() {
      const all = [...owed.values()];
      owed.clear();
      /** @type {KeyEvent[]} */
      const events = [...all.filter(event => event.key), { kind: "lost", time }, ...all.filter(event => !event.key)];
      return events.map(event => ({ ...event, time: time + Math.round((performance.now() - heardAt) * 1000) }));
    },
  };
}
