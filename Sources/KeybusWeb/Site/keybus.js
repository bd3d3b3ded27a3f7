// keybus for web pages: keys, scans and alerts, through keybus-web. Its types are in keybus.d.ts.

/** @typedef {import("./keybus").Alert} Alert */
/** @typedef {import("./keybus").Event} KeyEvent */
/** @typedef {import("./keybus").KeybusError} KeybusError */
/** @typedef {import("./keybus").Stop} Stop */
/**
 * @typedef {object} Call
 * @property {string} method
 * @property {object} parameters
 * @property {(parameters: any) => void} onReply
 * @property {(error: KeybusError) => void} onError
 * @property {() => void} [onBreak] Runs when the stream is cut. A call that has this is then made again.
 */

const UNAVAILABLE = "io.keybus.Web.Unavailable";
const LIMIT_EXCEEDED = "io.keybus.Service.LimitExceeded";
const REQUEST_LIMIT = 65536;
const RETRY_DELAY = 500;
const PAGE_LIMIT = 5;

// The link: one stream for every reply, and one request at a time, so a page takes two of the browser's connections.

const bridge = new URL(import.meta.url).origin;
/** @type {Map<number, Call>} */
const calls = new Map();
/** @type {{ page: string, cut: () => void } | null} */
let link = null;
/** @type {Promise<void> | null} */
let opening = null;
/** @type {Promise<void> | null} */
let place = null;
let posts = Promise.resolve();
let lastID = 0;

/** @type {(name: string, message: string, parameters?: KeybusError["parameters"]) => KeybusError} */
const failure = (name, message, parameters = {}) => Object.assign(new Error(message), { name, parameters });
const away = () => failure(UNAVAILABLE, `Cannot reach keybus-web at ${bridge}. Run it with --origin ${location.origin}.`);

/**
 * One handler's exception must not cost the others their events.
 * @template Value
 * @param {(value: Value) => void} handler
 * @param {Value} value
 */
function tell(handler, value) {
  try {
    handler(value);
  } catch (error) {
    reportError(error);
  }
}

/**
 * Reads the stream until it ends.
 * @param {() => void} onOpen
 */
async function listen(onOpen) {
  const controller = new AbortController();
  const cut = () => controller.abort();
  // A page that is kept for the Back button would otherwise keep its alerts.
  addEventListener("pagehide", cut, { signal: controller.signal });
  try {
    const response = await fetch(`${bridge}/page`, { method: "POST", signal: controller.signal });
    if (!response.ok || !response.body) return;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const messages = (rest + chunk.value).split("\n\n");
      rest = messages.pop() || "";
      for (const message of messages.map(text => JSON.parse(text.slice("data: ".length)))) {
        if (message.page) {
          link = { page: message.page, cut };
          for (const [id, call] of calls) post(id, call);
          onOpen();
        } else {
          deliver(message);
        }
      }
    }
  } finally {
    cut();
  }
}

/** @param {{ id: number, continues?: boolean, parameters: any, error?: string, message: string }} reply */
function deliver({ id, continues, parameters, error, message }) {
  const call = calls.get(id);
  if (!call) return;
  if (!continues) calls.delete(id);
  if (error) call.onError(failure(error, message, parameters));
  else call.onReply(parameters);
}

/**
 * A sixth page's stream would take the browser's last connection, and every page's calls would then wait for ever.
 * Only a secure site, such as one on loopback, can count its pages.
 */
async function takePlace() {
  if (!navigator.locks) return;
  for (let index = 0; index < PAGE_LIMIT; index++) {
    const isFree = await new Promise(resolve => navigator.locks.request(`${bridge} ${index}`, { ifAvailable: true }, lock => {
      resolve(Boolean(lock));
      return lock && new Promise(() => {});
    }).catch(() => resolve(true)));
    if (isFree) return;
  }
  place = null;
  throw failure(LIMIT_EXCEEDED, `${PAGE_LIMIT} pages of this site use keybus already. Close one.`, { what: "pages", limit: PAGE_LIMIT });
}

/** Opens the link, and from then on keeps it open. */
function open() {
  return opening = opening || new Promise((resolve, reject) => {
    let hasOpened = false;
    const attempt = async () => {
      await listen(() => {
        hasOpened = true;
        resolve();
      }).catch(() => {});
      if (!hasOpened) {
        opening = null;
        return reject(away());
      }
      if (link) {
        link = null;
        for (const [id, call] of [...calls]) {
          if (call.onBreak) call.onBreak();
          else if (calls.delete(id)) call.onError(away());
        }
      }
      setTimeout(attempt, RETRY_DELAY);
    };
    attempt();
  });
}

/**
 * Starts the call, or without one stops what has that id.
 * @param {number} id
 * @param {Call} [call]
 */
function post(id, call) {
  const current = link;
  if (!current) return;
  const { method, parameters } = call || { method: undefined, parameters: undefined };
  const body = new Blob([JSON.stringify({ page: current.page, id, method, parameters })]);
  /** @type {(error: string, message: string, parameters: object) => void} */
  const refuse = (error, message, parameters) => deliver({ id, error, message, parameters });
  posts = posts.then(async () => {
    if (body.size > REQUEST_LIMIT) {
      const message = `The request is longer than ${REQUEST_LIMIT} bytes. Shorten it.`;
      return refuse(LIMIT_EXCEEDED, message, { what: "request bytes", limit: REQUEST_LIMIT });
    }
    const response = await fetch(`${bridge}/call`, { method: "POST", body });
    const text = await response.text();
    if (response.status === 400) refuse("org.varlink.service.InvalidParameter", text, { parameter: "parameters" });
    else if (!response.ok) current.cut();
  }).catch(current.cut);
}

/** @type {(call: Call) => Stop} */
function start(call) {
  const id = ++lastID;
  if (!link && !call.onBreak) throw away();
  post(id, call);
  calls.set(id, call);
  return () => {
    if (calls.delete(id)) post(id);
  };
}

/** @type {(method: string, parameters: object) => Promise<any>} */
const ask = (method, parameters) => new Promise((onReply, onError) => start({ method, parameters, onReply, onError }));

/**
 * A stream that outlives the bridge, which for its part makes it outlive the service.
 * @param {string} method
 * @param {import("./keybus").WatchOptions & Record<string, unknown>} options
 * @param {(parameters: any) => void} onReply
 * @param {() => void} onBreak
 * @returns {Promise<Stop>}
 */
function watch(method, { onError = reportError, ...parameters }, onReply, onBreak) {
  return new Promise((resolve, reject) => {
    let [isListening, isStopped, stop] = [false, false, () => {}];
    /** @type {Call} */
    const call = {
      method,
      parameters,
      onReply(reply) {
        isListening = true;
        call.onBreak = interrupt;
        resolve(() => {
          isStopped = true;
          stop();
        });
        onReply(reply);
      },
      onError(error) {
        if (!call.onBreak) return reject(error);
        interrupt();
        if (error.name !== UNAVAILABLE && error.name !== LIMIT_EXCEEDED) return tell(onError, error);
        setTimeout(() => {
          if (!isStopped) stop = start(call);
        }, RETRY_DELAY);
      },
    };
    function interrupt() {
      if (isListening && !isStopped) onBreak();
      isListening = false;
    }
    stop = start(call);
  });
}

// Cursors. They are kept in the tab's storage, so that a page that reloads goes on where it stopped.

/** A frame shares the storage of the page around it. */
const STORE = `keybus ${window === window.top ? "" : location.pathname} `;
/**
 * Stands in where a page may not use the storage, and then lasts as long as the page does.
 * @type {Map<string, string>}
 */
const memory = new Map();
/** The records that this page's watches of lines are using. */
const records = new Set();
let isLeaving = false;

/** @type {(name: string) => string | undefined} */
function recall(name) {
  try {
    return memory.get(name) ?? sessionStorage.getItem(STORE + name) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @param {string} [value] Without it, the record is removed.
 */
function remember(name, value) {
  memory.delete(name);
  try {
    if (value === undefined) sessionStorage.removeItem(STORE + name);
    else sessionStorage.setItem(STORE + name, value);
  } catch {
    if (value !== undefined) memory.set(name, value);
  }
}

/** @param {string} start */
function forgetRecords(start) {
  const stored = (() => {
    try {
      return Object.keys(sessionStorage).filter(key => key.startsWith(STORE)).map(key => key.slice(STORE.length));
    } catch {
      return [];
    }
  })();
  for (const name of [...stored, ...memory.keys()]) if (name.startsWith(start)) remember(name);
}

/** @param {boolean} isRestored True for a page that the Back button has brought back as it was. */
function enterPage(isRestored) {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isReload = !isRestored && navigation?.type === "reload";
  const isSamePage = !isRestored && document.referrer.split(/[?#]/)[0] === location.origin + location.pathname;
  // A duplicated tab gets a copy of the storage, in which the other tab's page is still open.
  if (recall("open") && !isReload) forgetRecords("cursor");
  if (!isReload && !isSamePage) forgetRecords("cursor page");
  remember("open", "yes");
  isLeaving = false;
}

enterPage(false);
addEventListener("pageshow", event => event.persisted && enterPage(true));
addEventListener("beforeunload", () => isLeaving = true);
addEventListener("pagehide", () => {
  isLeaving = true;
  remember("open");
});

/**
 * Names the record of one watch. Watches with the same options are told apart by their order.
 * @type {(options: object, isForSite: boolean) => string}
 */
function takeRecord(options, isForSite) {
  const sorted = Object.entries(options).filter(([, value]) => value !== undefined && typeof value !== "function").sort();
  const start = `cursor ${isForSite ? "site" : "page " + location.pathname} ${JSON.stringify(sorted)}`;
  let number = 1;
  while (records.has(`${start} ${number}`)) number++;
  records.add(`${start} ${number}`);
  return `${start} ${number}`;
}

// The calls.

/** What a stream of events has opened, so that it can be closed when the bridge can't do that. */
function ledger() {
  /** @type {Map<string, KeyEvent>} */
  const owed = new Map();
  let [time, heardAt] = [0, 0];
  /** @type {Record<string, KeyEvent["kind"]>} */
  const closers = { down: "up", attached: "detached", paused: "resumed", background: "foreground" };
  return {
    /** @param {KeyEvent} event */
    note({ kind, time: eventTime, device, key, code, usage, info }) {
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

/** @param {KeyEvent} event */
function warnOfLoss({ kind }) {
  if (kind === "lost") console.warn("keybus lost events, so a chord may be missing.");
}

/** @param {import("./keybus").Dropped} drop */
function warnOfDrop({ reason, advice }) {
  console.warn(`keybus dropped a line, because ${reason}. ${advice}`);
}

/**
 * What only the owner knows of this page's own alerts, by their ids.
 * @type {Map<number, { text?: string, arm?: number }>}
 */
const own = new Map();
/** @type {Set<() => void>} */
const redraws = new Set();

/** @type {import("./keybus").Keybus} */
const keybus = {
  events(options, handler) {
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
      book.note(event);
      pass(event);
    }, () => book.close().forEach(pass));
  },

  chords(chords, { onNotice = warnOfLoss, ...options }, handler) {
    /** @type {import("./keybus").Fired[]} */
    let owed = [];
    const book = ledger();
    return watch("WatchChords", { ...options, chords, notices: true }, reply => {
      owed = reply.owed;
      if (reply.event) book.note(reply.event);
      if (reply.event) tell(onNotice, reply.event);
      if (reply.fired) tell(handler, reply.fired);
    }, () => {
      owed.splice(0).forEach(fired => tell(handler, fired));
      book.close().forEach(event => tell(onNotice, event));
    });
  },

  async lines({ onDrop = warnOfDrop, onNotice = () => {}, resume = false, after, ...options }, handler) {
    const book = ledger();
    const record = takeRecord(options, resume);
    if (after !== undefined) remember(record, after);
    const release = () => {
      records.delete(record);
      if (!resume && !isLeaving) remember(record);
    };
    // The call is made again after each break, with the cursor of that moment.
    const latest = { toJSON: () => recall(record) || "" };
    const stop = await watch("WatchLines", { ...options, notices: true, after: latest }, ({ line, dropped, event, cursor }) => {
      // The cursor is saved first, since a handler may leave the page.
      remember(record, cursor);
      if (event) book.note(event);
      if (event) tell(onNotice, event);
      if (line) tell(handler, { ...line, cursor });
      if (dropped) tell(onDrop, dropped);
    }, () => book.close().forEach(event => tell(onNotice, event))).catch(error => {
      release();
      throw error;
    });
    return () => {
      stop();
      release();
    };
  },

  watchAlerts: handler => watch("WatchAlerts", {}, ({ alert }) => tell(handler, alert || null), () => tell(handler, null)),

  async showAlerts() {
    const view = alertView();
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
        own.set(id, { text: alert.text, arm: options.arm });
        redraws.forEach(redraw => redraw());
        tell(onChange, alert);
      },
    })).finally(() => own.delete(id));
  },

  async dismiss(id, button, text) {
    await ask("DismissAlert", typeof button === "string" ? { id, button, text } : { id, index: button, text });
  },

  pause: (handler = () => {}) => watch("Pause", {}, ({ paused }) => tell(handler, paused), () => tell(handler, false)),
  devices: async (options = {}) => (await ask("ListDevices", options)).devices,
  status: () => ask("GetStatus", {}),
};

/** @type {typeof import("./keybus").connect} */
export async function connect() {
  await (place = place || takePlace());
  await open();
  return keybus;
}

// The dialog.

// Every rule is as specific as the first, so that a page's ".keybus-alert .keybus-button" overrides them all.
const STYLE = `
  dialog.keybus-alert, dialog.keybus-alert * { all: revert; box-sizing: border-box }
  dialog.keybus-alert {
    --scheme-back: #fff; --scheme-text: #16181d; --scheme-accent: #0b5fd4; --scheme-danger: #b3261e; --scheme-on-accent: #fff;
    --accent: var(--keybus-accent, var(--scheme-accent));
    width: fit-content; min-width: min(17em, 100% - 24px); max-width: min(28em, 100% - 24px);
    max-height: calc(100vh - 24px); padding: 0; overflow: hidden; flex-direction: column;
    border: 1px solid #8884; border-radius: var(--keybus-radius, 1em); outline: 0; box-shadow: 0 1em 3em #0005;
    background: var(--keybus-background, var(--scheme-back)); color: var(--keybus-color, var(--scheme-text));
    font: var(--keybus-font, clamp(16px, max(10px + 1.3vmin, min(2vh, 3.5vw)), 72px)/1.4 system-ui, sans-serif);
    text-align: center; overflow-wrap: anywhere; user-select: none; touch-action: manipulation;
  }
  @media (prefers-color-scheme: dark) {
    dialog.keybus-alert {
      --scheme-back: #26282e; --scheme-text: #f2f3f5; --scheme-accent: #7db4ff; --scheme-danger: #ff968d; --scheme-on-accent: #081a33;
      color-scheme: dark;
    }
  }
  dialog.keybus-alert:where([open]) { display: flex }
  dialog.keybus-alert::backdrop { background: var(--keybus-backdrop, #0006) }
  dialog.keybus-alert :where(header) { flex: 0 100 auto; margin: 1.3em 0 0; padding: 0 1.25em; min-height: 1.7em; overflow: auto; outline: 0 }
  dialog.keybus-alert :where(header.keybus-long) { text-align: start }
  dialog.keybus-alert :where(header.keybus-long:has(p:not(:empty))) { min-height: 4.5em }
  dialog.keybus-alert :where(h2) { margin: 0; font-size: 1.2em; line-height: 1.3; white-space: pre-wrap }
  dialog.keybus-alert :where(p) { margin: .5em 0 0; white-space: pre-wrap }
  dialog.keybus-alert :where(output) {
    flex: none; margin: 1em 1em 0; padding: .5em .7em; max-height: 5.4em; overflow: auto; white-space: pre-wrap;
    border: 2px solid var(--accent); border-radius: .6em; text-align: start;
  }
  dialog.keybus-alert :where(output)::after { content: "\\200b"; margin-left: 1px; border-left: 2px solid var(--accent) }
  dialog.keybus-alert :where(section) { display: grid; flex: none; grid-template-columns: repeat(3, 1fr); gap: .4em; padding: .8em 1em 0 }
  dialog.keybus-alert :where(div) { display: flex; flex-wrap: wrap; gap: .6em; min-height: 4.95em; padding: 1.2em 1em 1em; overflow: auto }
  dialog.keybus-alert :where(button) {
    min-height: 2.75em; padding: .4em .9em; border: 0; border-radius: .6em; outline: 0;
    background: #8883; color: inherit; font: inherit; cursor: pointer;
  }
  dialog.keybus-alert :where(button:active) { filter: brightness(.85) }
  dialog.keybus-alert :where(.keybus-digit) { min-height: 2.2em; padding: 0; font-size: 1.25em }
  dialog.keybus-alert :where(.keybus-digit:nth-child(10)) { grid-column: 2 }
  dialog.keybus-alert :where(.keybus-button) { flex: 1 1 0; min-width: min(100%, var(--widest)) }
  dialog.keybus-alert :where(div:has(> :nth-child(3)) .keybus-button) { flex-basis: 100% }
  @media (max-height: 560px) {
    dialog.keybus-alert:where(:has(div > :nth-child(5))) { width: 28em }
    dialog.keybus-alert :where(div:has(> :nth-child(5)) .keybus-button) { flex-basis: 45% }
  }
  dialog.keybus-alert :where(.keybus-destructive) {
    --accent: var(--keybus-danger, var(--scheme-danger)); color: var(--accent); box-shadow: inset 0 0 0 2px var(--accent); font-weight: 600;
  }
  dialog.keybus-alert :where(.keybus-button[aria-current]) {
    background: var(--accent); color: var(--keybus-accent-text, var(--scheme-on-accent)); font-weight: 600;
    outline: 2px solid var(--accent); outline-offset: 2px;
  }
  dialog.keybus-alert :where(kbd) { margin-inline-start: .6em; font: inherit; font-size: .75em; opacity: .8 }
  dialog.keybus-alert :where(footer) { flex: none; padding: 0 1em 1em; font-size: .85em; font-variant-numeric: tabular-nums; opacity: .75 }
  dialog.keybus-alert :where(p:empty, footer:empty, section:empty) { display: none }
`;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children A string becomes a text node, and never markup.
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Draws the service's alert. It decides nothing itself: a tap is only passed on. */
function alertView() {
  // Unlike a style element, this is allowed under any Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  const [title, message, field] = [element("h2"), element("p"), element("output")];
  const [keypad, buttons, countdown, hint] = [element("section"), element("div"), element("footer"), element("footer")];
  const header = element("header", title, message);
  const dialog = element("dialog", header, field, keypad, buttons, countdown, hint);
  dialog.className = "keybus-alert";
  message.id = `keybus-message-${++lastID}`;
  title.dir = message.dir = field.dir = "auto";
  dialog.setAttribute("role", "alertdialog");
  dialog.setAttribute("aria-describedby", message.id);
  dialog.setAttribute("closedby", "none");
  dialog.addEventListener("cancel", event => event.preventDefault());
  countdown.setAttribute("role", "timer");
  /** @type {Alert | null} */
  let shown = null;
  let [timer, heardAt] = [0, 0];
  /** The digits from the keypad. The service learns of them only with the answer. */
  let tapped = "";
  // A page that draws itself anew, or closes every dialog, has not ended the alert.
  const keeper = new MutationObserver(() => isUp() || show(shown));
  const isUp = () => dialog.isConnected && dialog.matches(":modal");

  /**
   * The service has the same press, and acts on it. Releases pass, so that the page sees no key stuck.
   * @param {KeyboardEvent} event
   */
  function swallow(event) {
    const pages = { PageUp: -1, PageDown: 1 }[event.key];
    if (pages) header.scrollBy(0, pages * header.clientHeight * .8);
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** @param {number} deadline */
  function count(deadline) {
    const left = Math.max(0, deadline - performance.now());
    const seconds = Math.ceil(left / 1000);
    countdown.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (left > 0) timer = setTimeout(count, left % 1000 + 1, deadline);
  }

  /** @param {Alert} alert */
  function build(alert) {
    const drawnAt = performance.now();
    title.textContent = alert.title;
    message.textContent = alert.message || "";
    hint.textContent = "";
    dialog.setAttribute("aria-label", alert.title);
    // Centred text is hard to read once it runs over a few lines.
    header.classList.toggle("keybus-long", alert.title.length > 60 || /\n|.{100}/.test(alert.message || ""));
    keypad.replaceChildren(...alert.digits ? [..."1234567890\u232b"].map(label => digitButton(label, alert.max || 0)) : []);
    field.style.display = alert.field ? "" : "none";
    buttons.replaceChildren(...alert.buttons.map((label, index) => {
      const keys = Object.entries(alert.keys || {}).filter(entry => entry[1] === index);
      const button = element("button", label, ...keys.map(([key]) => element("kbd", key.toUpperCase())));
      button.dir = "auto";
      button.className = alert.destructive?.includes(index) ? "keybus-button keybus-destructive" : "keybus-button";
      button.onclick = () => {
        if (performance.now() - drawnAt < (own.get(alert.id)?.arm || 0) * 1000) return;
        keybus.dismiss(alert.id, index, tapped || undefined).catch(() => {
          if (shown?.id !== alert.id) return;
          hint.textContent = alert.answerer === undefined ? "Answer this one with the keyboard." : "That didn't count. Try again.";
        });
      };
      return button;
    }));
    // Two buttons stand side by side while both labels fit, and are stacked otherwise.
    buttons.style.setProperty("--widest", `${Math.max(...alert.buttons.map(label => label.length)) * .65 + 3}em`);
  }

  /** @type {(label: string, limit: number) => HTMLElement} */
  function digitButton(label, limit) {
    const isDigit = /\d/.test(label);
    const button = element("button", label);
    button.className = "keybus-digit";
    button.tabIndex = -1;
    if (!isDigit) button.setAttribute("aria-label", "Delete");
    button.onclick = () => {
      tapped = isDigit ? (tapped + label).slice(0, limit) : tapped.slice(0, -1);
      drawField();
    };
    return button;
  }

  function raise() {
    dialog.close();
    document.adoptedStyleSheets = [...document.adoptedStyleSheets.filter(other => other !== sheet), sheet];
    (document.body || document.documentElement).append(dialog);
    dialog.showModal();
    addEventListener("keydown", swallow, true);
    keeper.observe(document, { subtree: true, childList: true, attributeFilter: ["open"] });
  }

  function drawField() {
    if (!shown) return;
    const text = tapped ? shown.field === "text" && tapped : own.get(shown.id)?.text;
    field.textContent = text || "\u2022".repeat(tapped.length || shown.length || 0);
    field.scrollTop = field.scrollHeight;
  }

  /** @param {Alert | null} alert */
  function show(alert) {
    clearTimeout(timer);
    countdown.textContent = "";
    if (alert && (!shown || shown.id !== alert.id)) build(alert);
    // The field shows what the answer will be, so typing on a keyboard takes the place of what was tapped.
    if (alert?.id !== shown?.id || alert?.length !== shown?.length) tapped = "";
    if (alert !== shown) heardAt = performance.now();
    shown = alert;
    if (!alert) {
      keeper.disconnect();
      removeEventListener("keydown", swallow, true);
      dialog.close();
      dialog.remove();
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter(other => other !== sheet);
      return;
    }
    if (!isUp()) raise();
    buttons.querySelectorAll("button").forEach((button, index) => {
      if (index !== alert.focus) return button.removeAttribute("aria-current");
      button.setAttribute("aria-current", "true");
      button.focus();
    });
    drawField();
    if (alert.remaining !== undefined) count(heardAt + alert.remaining * 1000);
  }

  return { show, drawField };
}
