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
/**
 * The cursors of watches that were stopped while the page may have been leaving, each with the event that was under way.
 * @type {Map<string, { cursor?: string, during?: Event }>}
 */
const parked = new Map();
/** A download starts to unload a page too, and then lets it stay. So only "gone" is sure. */
let state = "here";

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

/** Whether this page has directly replaced another of the same path, as a form or a link to itself does. */
function isSamePage() {
  const { path, time } = JSON.parse(recall("left") || "{}");
  // A navigation starts before the page that it replaces is hidden. The referrer would say so too, but a site can turn that off.
  return path === location.pathname && time >= performance.timeOrigin;
}

/** @param {boolean} isRestored True for a page that the Back button has brought back as it was. */
function enterPage(isRestored) {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isReload = !isRestored && navigation?.type === "reload";
  // A duplicated tab gets a copy of the storage, in which the other tab's page is still open.
  if (recall("open") && !isReload) forgetRecords("cursor");
  if (!isReload && (isRestored || !isSamePage())) forgetRecords("cursor page");
  remember("open", "yes");
  parked.clear();
  state = "here";
}

enterPage(false);
addEventListener("pageshow", event => event.persisted && enterPage(true));
addEventListener("beforeunload", event => {
  // A watch that was stopped ahead of this was stopped for its own sake, and its cursor must not reach the next page.
  for (const [name, { during }] of parked) if (during !== event) parked.delete(name);
  state = "leaving";
});
addEventListener("pagehide", () => {
  state = "gone";
  for (const [name, { cursor }] of parked) remember(name, cursor);
  remember("open");
  remember("left", JSON.stringify({ path: location.pathname, time: Date.now() + 1 }));
});

/** Resolves at once, unless the page has gone. Then it resolves only if the Back button brings the page back. */
export async function whilePageIsHere() {
  if (state === "gone") await new Promise(resolve => addEventListener("pageshow", resolve, { once: true }));
}

/**
 * The place of one watch of lines. Watches with the same options are told apart by their order.
 * @param {object} options
 * @param {boolean} isForSite True if any page of the site may go on from it.
 */
export function takeBookmark(options, isForSite) {
  const sorted = Object.entries(options).filter(([, value]) => value !== undefined && typeof value !== "function").sort();
  const start = `cursor ${isForSite ? "site" : "page " + location.pathname} ${JSON.stringify(sorted)}`;
  let number = 1;
  while (records.has(`${start} ${number}`)) number++;
  const name = `${start} ${number}`;
  records.add(name);
  parked.delete(name);
  return {
    /** A call is made again after each break, with the cursor of that moment. */
    toJSON: () => recall(name) || "",
    /** @param {string} [cursor] */
    move: cursor => remember(name, cursor),
    release() {
      records.delete(name);
      if (isForSite || state === "gone") return;
      if (state === "leaving" || window.event?.type === "beforeunload") parked.set(name, { cursor: recall(name), during: window.event });
      remember(name);
    },
  };
}
