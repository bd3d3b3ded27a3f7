// The types of keybus.js. Options and objects are those of the Varlink interface io.keybus.Service.
// Options give times in seconds. `time` is in microseconds, on the service's clock.

/** What a device says of itself, and where it is. */
export interface Identity {
  name: string;
  path?: string;
  bus: number;
  vendor: number;
  product: number;
  phys?: string;
  uniq?: string;
}

export interface Device extends Identity {
  id: number;
  dedicated: boolean;
  /** False for a device that lacks the keys of a full keyboard. */
  keyboard?: boolean;
  group?: string;
  layout?: string;
}

export type KeyKind = "down" | "up" | "repeat";

export interface Event {
  kind: KeyKind | "attached" | "detached" | "ready" | "lost" | "paused" | "resumed" | "background" | "foreground"
    | "switch" | "turn" | "scan";
  time: number;
  device?: number;
  key?: string;
  code?: number;
  usage?: number;
  flags?: number;
  modifiers?: string[];
  text?: string;
  scan?: number;
  synthetic?: boolean;
  info?: Device;
  count?: number;
  value?: number;
  initial?: boolean;
}

export interface Fired {
  chord: string;
  time: number;
  device: number;
  synthetic?: boolean;
  initial?: boolean;
  wildcard?: boolean;
}

export interface Line {
  text: string;
  time: number;
  device: number;
  info: Device;
  warning?: string;
  symbology?: string;
  /** For a page that keeps its own place, to give as `after`. */
  cursor?: string;
}

/** Programs read `code`, and people the rest. Later versions may add codes. */
export interface Dropped { code: string; reason: string; advice: string; time: number; device: number; key?: string; last?: boolean }

export interface Alert {
  id: number;
  title: string;
  message?: string;
  buttons: string[];
  cancel: number;
  focus: number;
  top: boolean;
  grabbed?: boolean;
  remaining?: number;
  arm?: number;
  devices?: string[];
  keys?: Record<string, number>;
  field?: "text" | "secret";
  length?: number;
  text?: string;
  max?: number;
  digits?: boolean;
  destructive?: number[];
  answerer?: number;
  answerable?: boolean;
  /** True when a prompt's text was in doubt, and must be typed again. */
  retry?: boolean;
}

export interface Answer {
  /** -1 where no button was chosen. */
  index: number;
  button?: string;
  reason: "enter" | "escape" | "timeout" | "dismissed" | "key";
  text?: string;
  by?: number;
}

/** What a listener has asked for. */
export interface Watch {
  kind: string;
  keys?: string[];
  kinds?: string[];
  devices?: string[];
  options?: string[];
  unmatched?: string[];
  omitted?: number;
}

export interface Listener {
  pid: number;
  uid: number;
  command: string;
  typing: boolean;
  pausing: boolean;
  lost: number;
  devices?: number[];
  grants?: string[];
  unit?: string;
  background?: boolean;
  watches?: Watch[];
}

export interface Finding { code: string; message: string; command?: string }

/** A device that has a blocked key, and that the filter leaves open. */
export interface Unfiltered extends Identity { reason: string }

export interface Figures extends Identity {
  number: number;
  device?: number;
  lines: number;
  drops: Record<string, number>;
  overflows: number;
  /** In seconds since 1970. */
  lastLine?: number;
}

export interface Status {
  version: string;
  layout: string;
  paused: boolean;
  alerts: number;
  listeners: Listener[];
  warnings?: string[];
  findings: Finding[];
  figures?: Figures[];
  filtered?: number[];
  unfiltered?: Unfiltered[];
  unblocked?: boolean;
  held?: number[];
  unread?: number;
}

/** `name` is the Varlink error's, or io.keybus.Web.Unavailable while the bridge or the service is away. */
export interface KeybusError extends Error { parameters: Record<string, string | number | string[]> }

export interface WatchOptions {
  /** Hears of a refusal that ends the watch after it has begun. Without this, that is an uncaught error. */
  onError?: (error: KeybusError) => void;
}

export interface EventOptions extends WatchOptions {
  keys?: string[];
  kinds?: KeyKind[];
  devices?: string[];
  controls?: boolean;
  scanCodes?: boolean;
}

export interface NoticeOptions extends WatchOptions {
  /** Hears of the events that are no keys, such as `lost` and `detached`. */
  onNotice?: (event: Event) => void;
}

export interface ChordOptions extends NoticeOptions { devices?: string[]; debounce?: number; inFront?: boolean }

export interface LineOptions extends NoticeOptions {
  devices?: string[];
  gap?: number;
  end?: string[];
  map?: Record<string, string>;
  prefix?: string;
  aim?: boolean;
  accept?: string[];
  ignoreRepeat?: number;
  stall?: number;
  deadKeySpace?: boolean;
  /** Goes on from this cursor, or from now if it is empty, in place of where this page last stopped. */
  after?: string;
  /** Goes on where any page of this site in this tab stopped that gave the same options, and not only after a reload. */
  resume?: boolean;
  /** Hears of each line that was in doubt. Without this, the console does. */
  onDrop?: (dropped: Dropped) => void;
}

/** Has exactly one of its fields. */
export interface Input { fired?: Fired; line?: Line; dropped?: Dropped }

export interface InputOptions extends ChordOptions, Pick<LineOptions, "after" | "resume"> {
  /** How typing becomes lines. The other options are the chords'. */
  lines?: Omit<LineOptions, keyof NoticeOptions | "after" | "resume" | "onDrop">;
}

export interface AlertOptions {
  message?: string;
  buttons?: string[];
  cancel?: number;
  focus?: number;
  arm?: number;
  timeout?: number;
  devices?: string[];
  keys?: Record<string, number>;
  grab?: boolean;
  field?: "text" | "secret";
  max?: number;
  digits?: boolean;
  destructive?: number[];
  answerer?: number;
  /** Hears of the alert once it is presented, and at each change. */
  onChange?: (alert: Alert) => void;
}

export type Stop = () => void;

/** A watch resolves once it listens, and lasts through restarts until it is stopped. */
export interface Keybus {
  events(options: EventOptions, handler: (event: Event) => void): Promise<Stop>;
  chords(chords: string[], options: ChordOptions, handler: (fired: Fired) => void): Promise<Stop>;
  lines(options: LineOptions, handler: (line: Line) => void): Promise<Stop>;
  /** Gives chords, lines and drops in the order in which they happened. The next waits for the handler's promise. */
  inputs(chords: string[], options: InputOptions, handler: (input: Input) => unknown): Promise<Stop>;
  /** Gives the top alert, or null, now and at each change. */
  watchAlerts(handler: (alert: Alert | null) => void): Promise<Stop>;
  /** Draws the top alert, whoever presented it. */
  showAlerts(): Promise<Stop>;
  alert(title: string, options?: AlertOptions): Promise<Answer>;
  /** Ends an alert with a button's index or label, or with none. A text answers a prompt. */
  dismiss(id: number, button?: number | string, text?: string): Promise<void>;
  /** Changes a prompt's field, as a keypad does. It erases first. */
  edit(id: number, change: { append?: string; erase?: number }): Promise<void>;
  /** Withholds typing from everyone. The handler hears false while the bridge or the service is away. */
  pause(handler?: (isInForce: boolean) => void): Promise<Stop>;
  devices(options?: { controls?: boolean }): Promise<Device[]>;
  status(): Promise<Status>;
}

/** Rejects if the bridge is away or refuses this page. A page's connections all share one stream. */
export function connect(): Promise<Keybus>;
