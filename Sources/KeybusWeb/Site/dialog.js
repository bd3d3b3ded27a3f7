// The dialog that draws the top alert.

/** @typedef {import("./keybus").Alert} Alert */

let dialogCount = 0;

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
  dialog.keybus-alert :where(.keybus-retry) { flex: none; margin-top: .5em; color: var(--keybus-danger, var(--scheme-danger)); font-weight: 600 }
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
  dialog.keybus-alert :where(p:empty, strong:empty, footer:empty, section:empty) { display: none }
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

/**
 * Draws the service's alert. It decides nothing itself: a tap is only passed on.
 * @param {import("./keybus").Keybus} keybus
 * @param {Map<number, { text?: string }>} own What only the owner knows of this page's own alerts.
 */
export function alertView(keybus, own) {
  // Unlike a style element, this is allowed under any Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  const [title, message, field, retry] = [element("h2"), element("p"), element("output"), element("strong")];
  const [keypad, buttons, countdown, hint] = [element("section"), element("div"), element("footer"), element("footer")];
  const header = element("header", title, message);
  const dialog = element("dialog", header, field, retry, keypad, buttons, countdown, hint);
  dialog.className = "keybus-alert";
  message.id = `keybus-message-${++dialogCount}`;
  title.dir = message.dir = field.dir = "auto";
  dialog.setAttribute("role", "alertdialog");
  dialog.setAttribute("aria-describedby", message.id);
  dialog.setAttribute("closedby", "none");
  dialog.addEventListener("cancel", event => event.preventDefault());
  retry.className = "keybus-retry";
  retry.setAttribute("role", "alert");
  countdown.setAttribute("role", "timer");
  /** @type {Alert | null} */
  let shown = null;
  let [timer, heardAt] = [0, 0];
  /** Each tap waits for the one before it, since the bridge doesn't keep the order of calls. */
  let taps = Promise.resolve();
  let failedTaps = 0;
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
    keypad.replaceChildren(...alert.digits ? [..."1234567890\u232b"].map(label => digitButton(label, alert)) : []);
    field.style.display = alert.field ? "" : "none";
    buttons.replaceChildren(...alert.buttons.map((label, index) => {
      const keys = Object.entries(alert.keys || {}).filter(entry => entry[1] === index);
      const button = element("button", label, ...keys.map(([key]) => element("kbd", key.toUpperCase())));
      button.dir = "auto";
      button.className = alert.destructive?.includes(index) ? "keybus-button keybus-destructive" : "keybus-button";
      button.onclick = () => {
        if (performance.now() - drawnAt < (alert.arm || 0) * 1000) return;
        passOn(alert, () => keybus.dismiss(alert.id, index));
      };
      return button;
    }));
    // Two buttons stand side by side while both labels fit, and are stacked otherwise.
    buttons.style.setProperty("--widest", `${Math.max(...alert.buttons.map(label => label.length)) * .65 + 3}em`);
  }

  /** @type {(alert: Alert, call: () => Promise<void>) => void} */
  function passOn(alert, call) {
    const failedBefore = failedTaps;
    // A tap that waits behind one that has failed would leave a hole in the text.
    taps = taps.then(() => failedTaps === failedBefore ? call() : undefined).catch(error => {
      // The service knows of these two, and asks for the text again.
      if (error.name.endsWith(".Failed") || error.parameters?.parameter === "append") return;
      failedTaps++;
      if (shown?.id !== alert.id) return;
      hint.textContent = alert.answerer === undefined ? "Answer this one with the keyboard." : "That didn't count. Try again.";
    });
  }

  /** @type {(label: string, alert: Alert) => HTMLElement} */
  function digitButton(label, alert) {
    const isDigit = /\d/.test(label);
    const button = element("button", label);
    button.className = "keybus-digit";
    button.tabIndex = -1;
    if (!isDigit) button.setAttribute("aria-label", "Delete");
    button.onclick = () => passOn(alert, () => keybus.edit(alert.id, isDigit ? { append: label } : { erase: 1 }));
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
    field.textContent = own.get(shown.id)?.text || "\u2022".repeat(shown.length || 0);
    retry.textContent = shown.retry ? "Type it again" : "";
    field.scrollTop = field.scrollHeight;
  }

  /** @param {Alert | null} alert */
  function show(alert) {
    clearTimeout(timer);
    countdown.textContent = "";
    if (alert && (!shown || shown.id !== alert.id)) build(alert);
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
