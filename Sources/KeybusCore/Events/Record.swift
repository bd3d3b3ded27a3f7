/// The 64-byte form of a key, a control or a loss: sixteen little-endian words. `docs/record.md` has the table.
package enum Record {
    package static var size: Int { 64 }
    /// The bytes `KBUS`.
    package static var magic: UInt32 { 0x5355_424B }
    package static var version: UInt32 { 1 }

    /// Writes `size` bytes, or returns false for a kind that has no record.
    package static func encode(_ event: Event, into target: UnsafeMutableRawPointer) -> Bool {
        let type: UInt32
        switch event.kind {
        case .up: type = 10
        case .down: type = 11
        case .repeat: type = 12
        case .switch: type = 13
        case .turn: type = 14
        case .scan: type = 15
        case .lost: type = 20
        default: return false
        }
        func put(_ word: Int, _ value: UInt32) {
            target.storeBytes(of: value.littleEndian, toByteOffset: word * 4, as: UInt32.self)
        }
        target.initializeMemory(as: UInt8.self, repeating: 0, count: size)
        put(0, magic)
        put(1, version)
        put(2, type)
        put(3, event.device)
        put(4, UInt32(truncatingIfNeeded: event.time))
        put(5, UInt32(truncatingIfNeeded: event.time >> 32))
        put(6, UInt32(event.key.eventCode))
        put(7, event.scan)
        put(8, event.text.firstScalar)
        put(9, event.isSynthetic ? 1 : event.isInitial ? 2 : 0)
        put(10, event.count)
        put(11, UInt32(bitPattern: event.value))
        put(12, event.flags.rawValue)
        put(15, UInt32(event.key.usage))
        return true
    }

    package struct Flaw: Error {
        package let cause: String
    }

    /// Reads `size` bytes. A type that this version doesn't know gives nil, and is to be skipped.
    package static func decode(_ source: UnsafeRawPointer) throws(Flaw) -> Event? {
        func word(_ index: Int) -> UInt32 {
            UInt32(littleEndian: source.loadUnaligned(fromByteOffset: index * 4, as: UInt32.self))
        }
        guard word(0) == magic else { throw Flaw(cause: "the record doesn't start with KBUS") }
        guard word(1) == version else {
            throw Flaw(
                cause: "record version \(word(1)) is unknown: this keybus reads version \(version), so upgrade it")
        }
        let kind: EventKind
        switch word(2) {
        case 10: kind = .up
        case 11: kind = .down
        case 12: kind = .repeat
        case 13: kind = .switch
        case 14: kind = .turn
        case 15: kind = .scan
        case 20: kind = .lost
        default: return nil
        }
        let time = Microseconds(word(4)) | Microseconds(truncatingIfNeeded: UInt64(word(5)) << 32)
        guard (0...Microseconds.latest).contains(time) else { throw Flaw(cause: "the time is out of range") }
        if kind.hasValue {
            guard let key = KeyCode(type: kind == .switch ? 5 : 2, code: UInt16(clamping: word(6))) else {
                throw Flaw(cause: "there is no \(kind == .switch ? "switch" : "dial") with the code \(word(6))")
            }
            var event = Event(kind, time: time, device: word(3), key: key, flags: Modifiers(rawValue: word(12)))
            event.value = Int32(bitPattern: word(11))
            event.isInitial = kind == .switch && word(9) & 2 != 0
            return event
        }
        if kind == .scan {
            var event = Event(.scan, time: time, device: word(3), flags: Modifiers(rawValue: word(12)))
            event.scan = word(7)
            return event
        }
        guard kind.isKey else { return Event(.lost, time: time, device: word(3), count: word(10)) }
        guard word(6) < KeyCode.count else { throw Flaw(cause: "there is no key code \(word(6))") }
        guard let scalar = Unicode.Scalar(word(8)) else { throw Flaw(cause: "the text is no Unicode scalar") }
        var event = Event(kind, time: time, device: word(3), key: KeyCode(rawValue: UInt16(word(6))))
        event.flags = Modifiers(rawValue: word(12))
        event.scan = word(7)
        event.isSynthetic = kind == .up && word(9) & 1 != 0
        if scalar.value != 0 { event.text = KeyText(String(scalar)) }
        return event
    }
}
