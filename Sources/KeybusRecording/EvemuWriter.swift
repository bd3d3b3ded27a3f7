import KeybusCore

extension InputEvent {
    /// The frame that the decoder would turn back into this key event.
    package static func frame(for event: Event, at time: Microseconds) -> [InputEvent] {
        guard event.kind != .scan else { return [InputEvent(time: time, scan: event.scan), .frameEnd(at: time)] }
        guard event.kind.isKey else {
            return [
                InputEvent(time: time, type: event.key.eventType, code: event.key.eventCode, value: event.value),
                .frameEnd(at: time),
            ]
        }
        let scan = event.scan != 0 && !event.isSynthetic ? [InputEvent(time: time, scan: event.scan)] : []
        return scan + [
            InputEvent(time: time, key: event.key, kind: event.kind), .frameEnd(at: time, isMadeUp: event.isSynthetic),
        ]
    }
}

/// Writes a stream as evemu 1.3. That format holds one device, so several are merged into one that has every key.
package struct EvemuWriter {
    private let masksTyping: Bool
    private let listsControls: Bool
    private var switches: [DeviceKey: Int32] = [:]
    private var devices: [DeviceInfo] = []
    private var isReady: Bool = false
    private var hasHeader: Bool = false
    private var lastEventTime: Microseconds?
    private var latest: Microseconds = 0
    private var locks: Modifiers = []
    /// For each key that is down in the file, the real press that holds it. A later press of a masked key takes it
    /// over, so the file stays balanced.
    private var holders: [KeyCode: DeviceKey] = [:]

    package init(masksTyping: Bool, listsControls: Bool = false) {
        self.masksTyping = masksTyping
        self.listsControls = listsControls
    }

    /// The text to append to the file.
    package mutating func text(for event: Event, device: DeviceInfo?) -> String {
        if event.kind == .attached, let device, !hasHeader { devices.append(device) }
        isReady = isReady || event.kind == .ready
        // evemu has only changes of a switch. The state that follows a loss is written if it differs from the last.
        if event.kind == .switch,
            switches.updateValue(event.value, forKey: DeviceKey(of: event)) ?? event.value == event.value,
            event.isInitial
        {
            return ""
        }
        guard !event.kind.isNotice || event.kind == .lost else {
            return isReady && !devices.isEmpty ? header() : ""
        }
        // Times count from the first event, as evemu's do. They never run back, or evemu-play would stall.
        latest = min(latest + (lastEventTime.map { max(0, event.time - $0) } ?? 1), .latest)
        lastEventTime = event.time
        let events = event.kind == .lost ? [.overflow(at: latest), .frameEnd(at: latest)] : frames(for: event)
        return header() + events.map(Self.line).joined()
    }

    /// The description, unless it has been given already.
    package mutating func header() -> String {
        guard !hasHeader else { return "" }
        hasHeader = true
        var identity = DeviceIdentity(name: "keybus recording")
        identity.bus = 6  // BUS_VIRTUAL
        if devices.count == 1, !devices[0].identity.name.trimmed.isEmpty { identity = devices[0].identity }
        var lines = ["# EVEMU 1.3", "# Written by keybus \(keybusVersion)."]
        if masksTyping { lines.append("# Typing is masked as KEY_A.") }
        if devices.count > 1 { lines += devices.map { "# Merged device: \($0.identity.name.visible)" } }
        lines.append("N: " + identity.name.visible.trimmed)
        lines.append(
            "I: "
                + [identity.bus, identity.vendor, identity.product, identity.version].map { $0.hex(4) }.joined(
                    separator: " "))
        lines.append("P:" + String(repeating: " 00", count: 8))
        // No EV_REP: the file has the repeats, and the kernel would add its own.
        // With both axes it would be a mouse, whose motion is never read.
        let codes = (listsControls ? KeySet.everything : .keys).filter {
            $0.nameBytes != nil && $0.shortName != "rel_y" || $0.isKey
        }
        lines += Self.mask(type: 0, codes: [0, 1, 3])
        for type: UInt16 in listsControls ? [1, 2, 5] : [1] {
            lines += Self.mask(type: type, codes: codes.filter { $0.eventType == type }.map(\.eventCode))
        }
        lines += Self.mask(type: 4, codes: [4]) + Self.mask(type: 0x11, codes: [0, 1])
        return lines.map { $0 + "\n" }.joined()
    }

    private mutating func frames(for event: Event) -> [InputEvent] {
        guard event.kind.isKey else { return InputEvent.frame(for: event, at: latest) }
        let press = DeviceKey(of: event)
        var written = event
        var events: [InputEvent] = []
        if event.kind == .down {
            if masksTyping, !Clearance.plainMember.allows(event) { written.key = .a }
            if holders.updateValue(press, forKey: written.key) != nil {
                events = InputEvent.frame(for: .syntheticUp(of: written.key, device: 0, flags: [], at: 0), at: latest)
            }
        } else {
            guard let key = holders.first(where: { $0.value == press })?.key else { return [] }
            written.key = key
            if event.kind == .up { holders[key] = nil }
        }
        // A real A must look like any other masked key.
        if masksTyping, written.key == .a { written.scan = 0 }
        return lockChanges(ahead: event) + events + InputEvent.frame(for: written, at: latest)
    }

    /// LED events for locks that were on at the start, or that another program has switched.
    private mutating func lockChanges(ahead event: Event) -> [InputEvent] {
        guard !masksTyping, event.kind == .down, event.key != .capsLock, event.key != .numLock else { return [] }
        let changed = [Modifiers.capsLock, .numLock].filter { locks.contains($0) != event.flags.contains($0) }
        locks = event.flags.intersection(.locks)
        return changed.isEmpty
            ? [] : changed.map { .led($0, isOn: locks.contains($0), at: latest) } + [.frameEnd(at: latest)]
    }

    private static func mask(type: UInt16, codes: [UInt16]) -> [String] {
        var bytes = [UInt8](repeating: 0, count: Int(codes.max() ?? 0) / 64 * 8 + 8)
        for code in codes { bytes[Int(code / 8)] |= 1 << (code % 8) }
        return stride(from: 0, to: bytes.count, by: 8).map {
            "B: \(type.hex(2)) " + bytes[$0..<$0 + 8].map { $0.hex(2) }.joined(separator: " ")
        }
    }

    private static func line(_ event: InputEvent) -> String {
        let value = event.value < 0 ? String(event.value) : String(event.value).padded(to: 4, before: "0")
        let comment =
            event.isKeyOrButton ? "\t# \(event.key) \(event.keyKind.name)" : event.isOverflow ? "\t# SYN_DROPPED" : ""
        return "E: \(event.time.timestampText) \(event.type.hex(4)) \(event.code.hex(4)) \(value)\(comment)\n"
    }
}
