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
    /// A run of typing takes this long in the file, and so does a short pause behind it.
    private static var maskedSpan: Microseconds { 100 * .millisecond }
    /// A shorter pause behind typing is a part of that typing's rhythm.
    private static var shortestKeptPause: Microseconds { 2 * .second }

    /// The layout to name in the header.
    package var layout: LayoutNames?
    private let masksTyping: Bool
    private let listsControls: Bool
    private var switches: [DeviceKey: Int32] = [:]
    private var devices: [DeviceInfo] = []
    private var isReady: Bool = false
    private var hasHeader: Bool = false
    private var lastEventTime: Microseconds?
    private var latest: Microseconds = 0
    private var locks: Modifiers = []
    /// True from a masked key until the next press that is written as it is.
    private var isInTyping: Bool = false
    /// For each key that is down in the file, the real press that holds it. The same key of another device takes it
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
        if event.kind == .switch {
            let earlier = switches.updateValue(event.value, forKey: DeviceKey(of: event))
            if event.isInitial, (earlier ?? event.value) == event.value { return "" }
        }
        guard !event.kind.isNotice || event.kind == .lost else {
            return isReady && !devices.isEmpty ? header() : ""
        }
        let isMasked = masksTyping && event.kind == .down && !Clearance.plainMember.allows(event)
        if event.kind == .up || event.kind == .repeat, holders[event.key] != DeviceKey(of: event) { return "" }
        guard !isMasked || !isInTyping else {
            lastEventTime = event.time
            return ""
        }
        advance(to: event.time)
        if event.kind == .down || event.kind.hasValue { isInTyping = isMasked }
        let events =
            isMasked
            ? maskedPress() : event.kind == .lost ? [.overflow(at: latest), .frameEnd(at: latest)] : frames(for: event)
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
        if masksTyping { lines.append("# Each run of typing is masked as one KEY_A.") }
        if let layout { lines.append("# Keymap: " + layout.text) }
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

    /// Times count from the first event, as evemu's do. They never run back, or evemu-play would stall.
    private mutating func advance(to time: Microseconds) {
        let pause = lastEventTime.map { max(0, time - $0) } ?? 1
        latest = min(latest + (isInTyping && pause < Self.shortestKeptPause ? Self.maskedSpan : pause), .latest)
        lastEventTime = time
    }

    private mutating func maskedPress() -> [InputEvent] {
        let down = release(.a) + InputEvent.frame(for: Event(.down, time: 0, key: .a), at: latest)
        latest = min(latest + Self.maskedSpan, .latest)
        return down + InputEvent.frame(for: Event(.up, time: 0, key: .a), at: latest)
    }

    private mutating func frames(for event: Event) -> [InputEvent] {
        guard event.kind.isKey else { return InputEvent.frame(for: event, at: latest) }
        let released = event.kind == .down ? release(event.key) : []
        holders[event.key] = event.kind == .up ? nil : DeviceKey(of: event)
        return lockChanges(ahead: event) + released + InputEvent.frame(for: event, at: latest)
    }

    /// A synthetic up, if the key is down in the file.
    private mutating func release(_ key: KeyCode) -> [InputEvent] {
        let holder = holders.removeValue(forKey: key)
        return holder == nil
            ? [] : InputEvent.frame(for: .syntheticUp(of: key, device: 0, flags: [], at: 0), at: latest)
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
