// The page at /, on which an installer sees whether each device works.
import { connect } from "./keybus.js";

/** @param {string} id */
const part = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {number} number */
const hex = number => number.toString(16).padStart(4, "0");
/** @type {Map<number | undefined, HTMLElement>} */
const devices = new Map();
/** @type {Map<string, HTMLElement>} */
const held = new Map();

let systemLayout = "";
// Keys and lines come in two streams, so a card's keys may arrive behind its line.
let lastCardTime = -1;

/** @param {string} text */
const spelt = text => text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, control => {
  const code = control.charCodeAt(0);
  return code < 256 ? `\\x${hex(code).slice(2)}` : `\\u${hex(code)}`;
});

/** @type {(list: string, limit: number, text: string, detail?: string) => HTMLElement} */
function add(list, limit, text, detail = "") {
  const item = document.createElement("li");
  item.appendChild(document.createElement("span")).textContent = spelt(text);
  item.appendChild(document.createElement("small")).textContent = spelt(detail);
  // Keys read as they were typed. Of the rest, the latest is on top.
  const isKey = list === "keys";
  part(list)[isKey ? "append" : "prepend"](item);
  const items = [...part(list).children];
  for (const old of isKey ? items.slice(0, -limit) : items.slice(limit)) old.remove();
  return item;
}

/** @type {(text: string, isGood: boolean) => void} */
function setState(text, isGood) {
  part("state").textContent = text;
  part("state").classList.toggle("bad", !isGood);
}

/** @param {Error} error */
const complain = error => add("problems", 4, error.message);

/**
 * Others may be looking on, and a card reader types the whole card. No retail code has over 14 digits.
 * @type {(text: string, detail: string, time?: number) => void}
 */
function showText(text, detail, time = lastCardTime) {
  if (!/\d{15}/.test(text.replace(/[ -]/g, ""))) return void add("scans", 6, text, detail);
  lastCardTime = time;
  part("keys").replaceChildren();
  const item = add("scans", 6, "\u2022".repeat(8), `${detail} \u00b7 ${text.length} characters, which may be a card. Tap to show them.`);
  item.style.cursor = "pointer";
  item.onclick = () => item.children[0].textContent = spelt(text);
}

/** @param {import("./keybus").Event} event */
function showEvent({ kind, time, device, key = "", value, initial, info, count }) {
  const [name, place] = [key.replace(/^KEY_/, ""), `${device} ${key}`];
  const [row, cap] = [devices.get(device), held.get(place)];
  if (kind === "attached" && info) {
    const detail = [
      `${hex(info.vendor)}:${hex(info.product)}`, info.path, info.dedicated && "dedicated", info.group && `group ${info.group}`,
      info.keyboard !== false && `layout ${info.layout || systemLayout}`,
    ];
    devices.set(device, add("devices", Infinity, info.name, detail.filter(Boolean).join(" · ")));
  } else if (kind === "detached" && row) {
    row.remove();
    devices.delete(device);
  } else if (kind === "down" && time > lastCardTime) {
    const pressed = add("keys", 24, name);
    pressed.className = "held";
    held.set(place, pressed);
  } else if (kind === "up" && cap) {
    cap.className = "";
    held.delete(place);
  } else if (value !== undefined && !initial) {
    add("keys", 24, `${name} ${value}`);
  } else if (kind === "lost") {
    if (count || device) add("keys", 24, "lost");
    else setState("Waiting for the service…", false);
  } else if (kind === "paused" || kind === "background") {
    setState(kind === "paused" ? "Typing is paused" : "Another user is in front", false);
  } else if (kind === "ready" || kind === "resumed" || kind === "foreground") {
    setState("Connected", true);
  }
  // A service that replays a recording starts its clock afresh.
  if (kind === "ready") lastCardTime = -1;
  if (row && key && !initial) row.className = kind === "down" || kind === "repeat" ? "heard held" : "heard";
}

async function run() {
  const keybus = await connect();
  const { layout, warnings = [], findings } = await keybus.status();
  systemLayout = layout;
  await keybus.events({ controls: true }, showEvent);
  part("problems").replaceChildren();
  warnings.forEach(text => add("problems", 4, text));
  findings.forEach(({ message, command }) => add("problems", 4, message, command));
  /** @type {(title: string, options: import("./keybus").AlertOptions) => Promise<unknown>} */
  const ask = (title, options) => keybus.alert(title, { timeout: 30, ...options }).then(
    answer => showText(answer.text || answer.button || "No answer", `${title} · ${answer.reason}`), complain);
  part("alert").onclick = () => ask("Print the receipt?", {
    message: "Tab moves, Enter chooses and Esc cancels.", buttons: ["No", "Print"], cancel: 0,
  });
  part("prompt").onclick = () => ask("Customer's name", { field: "text", max: 40 });
  keybus.showAlerts().catch(complain);
  keybus.lines(
    { onDrop: drop => add("scans", 6, `Dropped: ${drop.reason}`, drop.advice).classList.add("bad") },
    line => showText(line.text, line.info.name, line.time),
  ).catch(complain);
}

function keepTrying() {
  run().catch(error => {
    setState("Not connected", false);
    add("problems", 1, error.message);
    setTimeout(keepTrying, 2000);
  });
}

keepTrying();
