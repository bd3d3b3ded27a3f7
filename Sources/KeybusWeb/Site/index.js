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

/** @type {(list: string, limit: number, text: string, detail?: string) => HTMLElement} */
function add(list, limit, text, detail = "") {
  const item = document.createElement("li");
  item.appendChild(document.createElement("span")).textContent = text;
  item.appendChild(document.createElement("small")).textContent = detail;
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

/** @param {import("./keybus").Event} event */
function showEvent({ kind, device, key = "", value, initial, info, count }) {
  const [name, place] = [key.replace(/^KEY_/, ""), `${device} ${key}`];
  const [row, cap] = [devices.get(device), held.get(place)];
  if (kind === "attached" && info) {
    const detail = [`${hex(info.vendor)}:${hex(info.product)}`, info.path, info.dedicated && "dedicated"];
    devices.set(device, add("devices", Infinity, info.name, detail.filter(Boolean).join(" · ")));
  } else if (kind === "detached" && row) {
    row.remove();
    devices.delete(device);
  } else if (kind === "down") {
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
  if (row && key && !initial) row.className = kind === "down" || kind === "repeat" ? "heard held" : "heard";
}

async function run() {
  const keybus = await connect();
  await keybus.events({ controls: true }, showEvent);
  part("problems").replaceChildren();
  /** @type {(title: string, options: import("./keybus").AlertOptions) => Promise<unknown>} */
  const ask = (title, options) => keybus.alert(title, { timeout: 30, ...options }).then(
    answer => add("scans", 6, answer.text || answer.button || "No answer", `${title} · ${answer.reason}`), complain);
  part("alert").onclick = () => ask("Print the receipt?", {
    message: "Tab moves, Enter chooses and Esc cancels.", buttons: ["No", "Print"], cancel: 0,
  });
  part("prompt").onclick = () => ask("Customer's name", { field: "text", max: 40 });
  keybus.showAlerts().catch(complain);
  keybus.status().then(({ warnings = [] }) => warnings.forEach(text => add("problems", 4, text)), complain);
  keybus.lines(
    { onDrop: drop => add("scans", 6, `Dropped: ${drop.reason}`, drop.advice).classList.add("bad") },
    line => add("scans", 6, line.text, line.info.name),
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
