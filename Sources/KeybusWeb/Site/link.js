// The link to the bridge: one stream for every reply, and one request at a time, so a page takes two of the browser's connections.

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
export function tell(handler, value) {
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
export function start(call) {
  const id = ++lastID;
  if (!link && !call.onBreak) throw away();
  post(id, call);
  calls.set(id, call);
  return () => {
    if (calls.delete(id)) post(id);
  };
}

/** @type {(method: string, parameters: object) => Promise<any>} */
export const ask = (method, parameters) => new Promise((onReply, onError) => start({ method, parameters, onReply, onError }));

/**
 * A stream that outlives the bridge, which for its part makes it outlive the service.
 * @param {string} method
 * @param {import("./keybus").WatchOptions & Record<string, unknown>} options
 * @param {(parameters: any) => void} onReply
 * @param {() => void} onBreak
 * @returns {Promise<Stop>}
 */
export function watch(method, { onError = reportError, ...parameters }, onReply, onBreak) {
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

/** Resolves once the link is open. */
export async function join() {
  await (place = place || takePlace());
  await open();
}
