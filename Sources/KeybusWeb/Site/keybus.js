// keybus for web pages: keys, scans and alerts, through keybus-web. Pages import this module alone. Its types are in keybus.d.ts.

import { takeBookmark, whilePageIsHere } from "./cursors.js";
import { alertView } from "./dialog.js";
import { ledger } from "./ledger.js";
import { ask, join, start, tell, watch } from "./link.js";

/** @typedef {import("./keybus").Event} KeyEvent */

/** @param {KeyEvent} event */
function warnOfLoss({ kind }) {
  if (kind === "lost") console.warn("keybus lost events, so a chord may be missing.");
}

/** @param {import("./keybus").Dropped} drop */
function warnOfDrop({ reason, advice }) {
  console.warn(`keybus dropped a line, because ${reason}. ${advice}`);
}

/**
 * A watch with no handler would take the scans, and give them to nobody.
 * @param {unknown} handler
 * @param {string} call
 */
function requireHandler(handler, call) {
  if (typeof handler !== "function") throw new TypeError(`The handler comes behind the options. Write keybus.${call}.`);
}

/**
 * What only the owner knows of this page's own alerts, by their ids.
 * @type {Map<number, { text?: string }>}
 */
const own = new Map();
/** @type {Set<() => void>} */
const redraws = new Set();

/** @type {import("./keybus").Keybus} */
const keybus = {
  async events(options, handler) {
    requireHandler(handler, "events({}, handler)");
    // To give the ups that a dead bridge owes, we have to know of the downs.
    const { kinds } = options;
    const hidesDowns = Array.isArray(kinds) && kinds.includes("up") && !kinds.includes("down");
    const hidesUps = Array.isArray(kinds) && kinds.length > 0 && !kinds.includes("up");
    const book = ledger();
    /** @param {KeyEvent} event */
    const pass = event => {
      if (!(event.kind === "down" ? hidesDowns : event.kind === "up" && hidesUps)) tell(handler, event);
    };
    return watch("Subscribe", { ...options, kinds: hidesDowns ? [...kinds, "down"] : kinds }, ({ event }) => {
      book.record(event);
      pass(event);
    }, () => book.close().forEach(pass));
  },

  async chords(chords, { onNotice = warnOfLoss, ...options }, handler) {
    requireHandler(handler, "chords(chords, {}, handler)");
    /** @type {import("./keybus").Fired[]} */
    let owed = [];
    const book = ledger();
    return watch("WatchChords", { ...options, chords, notices: true }, reply => {
      owed = reply.owed;
      if (reply.event) book.record(reply.event);
      if (reply.event) tell(onNotice, reply.event);
      if (reply.fired) tell(handler, reply.fired);
    }, () => {
      owed.splice(0).forEach(fired => tell(handler, fired));
      book.close().forEach(event => tell(onNotice, event));
    });
  },

  async lines({ onDrop = warnOfDrop, onNotice = () => {}, resume = false, after, ...options }, handler) {
    requireHandler(handler, "lines({}, handler)");
    const book = ledger();
    const bookmark = takeBookmark(options, resume);
    if (after !== undefined) bookmark.move(after);
    const stop = await watch("WatchLines", { ...options, notices: true, after: bookmark }, ({ line, dropped, event, cursor }) => {
      // The cursor is saved first, since a handler may leave the page.
      bookmark.move(cursor);
      if (event) book.record(event);
      if (event) tell(onNotice, event);
      if (line) tell(handler, { ...line, cursor });
      if (dropped) tell(onDrop, dropped);
    }, () => book.close().forEach(event => tell(onNotice, event))).catch(error => {
      bookmark.release();
      throw error;
    });
    return () => {
      stop();
      bookmark.release();
    };
  },

  async inputs(chords, { lines = {}, onNotice = warnOfLoss, onError, resume = false, after, ...options }, handler) {
    requireHandler(handler, "inputs(chords, {}, handler)");
    const [book, bookmark] = [ledger(), takeBookmark({ inputs: lines }, resume)];
    if (after !== undefined) bookmark.move(after);
    /** @type {import("./keybus").Fired[]} */
    let owed = [];
    // A new connection goes on behind what has arrived. A reload goes on behind what the handler has had.
    let [arrived, queue, isStopped] = [bookmark.toJSON(), Promise.resolve(), false];
    /** @param {import("./keybus").Input & { event?: KeyEvent, cursor?: string }} reply */
    function enqueue({ fired, line, dropped, event, cursor }) {
      // A page that goes loses its alert, which ends the handler. What still waits then is for the next page.
      queue = queue.then(whilePageIsHere).then(async () => {
        if (isStopped) return;
        if (cursor) bookmark.move(cursor);
        if (event) onNotice(event);
        if (fired || line || dropped) await handler(line ? { line: { ...line, cursor } } : fired ? { fired } : { dropped });
      }).catch(reportError);
    }
    const parameters = { chords: { ...options, chords, notices: true }, lines: { ...lines, after: { toJSON: () => arrived } } };
    const stop = await watch("WatchInputs", { ...parameters, onError }, reply => {
      [owed, arrived] = [reply.owed, reply.cursor || arrived];
      if (reply.event) book.record(reply.event);
      enqueue(reply);
    }, () => {
      owed.splice(0).forEach(fired => enqueue({ fired }));
      book.close().forEach(event => enqueue({ event }));
    }).catch(error => {
      bookmark.release();
      throw error;
    });
    return () => {
      isStopped = true;
      stop();
      bookmark.release();
    };
  },

  watchAlerts: handler => watch("WatchAlerts", {}, ({ alert }) => tell(handler, alert || null), () => tell(handler, null)),

  async showAlerts() {
    const view = alertView(keybus, own);
    const stop = await keybus.watchAlerts(view.show);
    redraws.add(view.drawField);
    return () => {
      stop();
      redraws.delete(view.drawField);
      view.show(null);
    };
  },

  alert(title, { onChange = () => {}, ...options } = {}) {
    let id = 0;
    return new Promise((resolve, onError) => start({
      method: "PresentAlert",
      parameters: { ...options, title },
      onError,
      onReply({ alert, answer }) {
        if (answer) return resolve(answer);
        id = alert.id;
        own.set(id, { text: alert.text });
        redraws.forEach(redraw => redraw());
        tell(onChange, alert);
      },
    })).finally(() => own.delete(id));
  },

  async dismiss(id, button, text) {
    await ask("DismissAlert", typeof button === "string" ? { id, button, text } : { id, index: button, text });
  },

  async edit(id, { append, erase } = {}) {
    await ask("EditAlert", { id, append, erase });
  },

  pause: (handler = () => {}) => watch("Pause", {}, ({ paused }) => tell(handler, paused), () => tell(handler, false)),
  devices: async (options = {}) => (await ask("ListDevices", options)).devices,
  status: () => ask("GetStatus", {}),
};

/** @type {typeof import("./keybus").connect} */
export async function connect() {
  await join();
  return keybus;
}
