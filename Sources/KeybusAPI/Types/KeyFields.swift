import KeybusCore

/// The part of an event's JSON that depends on the key alone, from `,"key":` to `"flags":`.
enum KeyFields {
    private struct Entry {
        var bytes: InlineArray<63, UInt8> = InlineArray(repeating: 0)
        /// The length of the cached text, or 0 if the text is too long to cache.
        var count: UInt8 = 0
    }

    /// The text of each key of an ordinary keyboard, ready to copy. That saves a key 164 of its 3,200 instructions.
    private static let common: InlineArray<128, Entry> = InlineArray { code in
        withUnsafeTemporaryAllocation(byteCount: 256, alignment: 8) { scratch in
            var entry = Entry()
            guard let start = scratch.baseAddress else { return entry }
            var pen = JSONPen(position: start)
            spell(KeyCode(rawValue: UInt16(code)), at: &pen)
            guard pen.position - start <= entry.bytes.count else { return entry }
            entry.count = UInt8(pen.position - start)
            for index in 0..<Int(entry.count) { entry.bytes[index] = scratch[index] }
            return entry
        }
    }

    /// May write up to 64 bytes, however short the text.
    static func put(_ key: KeyCode, at pen: inout JSONPen) {
        guard key.rawValue < 128, case let entry = common[Int(key.rawValue)], entry.count > 0 else {
            return spell(key, at: &pen)
        }
        pen.position.storeBytes(of: entry, as: Entry.self)
        pen.position += Int(entry.count)
    }

    private static func spell(_ key: KeyCode, at pen: inout JSONPen) {
        putNameAndCode(key, at: &pen)
        pen.put(",\"usage\":")
        pen.put(number: UInt64(key.usage))
        pen.put(",\"flags\":")
    }

    static func putNameAndCode(_ key: KeyCode, at pen: inout JSONPen) {
        pen.put(",\"key\":\"")
        if let name = key.nameBytes {
            pen.put(cString: name)
        } else {
            pen.put(key.isSwitch ? "SW_0x" : key.isDial ? "REL_0x" : "0x")
            for digit in (0..<4).reversed() where digit == 0 || key.eventCode >> (digit * 4) != 0 {
                pen.put(hexDigit: UInt8(key.eventCode >> (digit * 4) & 15))
            }
        }
        pen.put("\",\"code\":")
        pen.put(number: UInt64(key.eventCode))
    }
}
