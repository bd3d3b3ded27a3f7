import KeybusCore

extension Event {
    /// More than the longest key event: every field at its widest, with its text all escapes.
    private static var longestJSON: Int { 768 }

    /// Appends the event as a JSON object. For all but `attached` and `detached` this allocates nothing.
    package func writeJSON(device info: DeviceInfo?, to buffer: ByteBuffer) {
        let start = buffer.room(for: Self.longestJSON)
        var pen = JSONPen(position: start)
        pen.put("{\"kind\":\"")
        pen.put(kind.name)
        pen.put("\",\"time\":")
        pen.put(number: UInt64(clamping: time))
        if device != 0 {
            pen.put(",\"device\":")
            pen.put(number: UInt64(device))
        }
        if kind.isKey { putKeyFields(&pen) } else if kind.hasValue { putValueFields(&pen) }
        if kind == .scan {
            pen.put(",\"scan\":")
            pen.put(number: UInt64(scan))
        }
        if count != 0 {
            pen.put(",\"count\":")
            pen.put(number: UInt64(count))
        }
        if info == nil { pen.put(0x7D) }
        buffer.commit(pen.position - start)
        if let info { Self.finishJSON(with: info, in: buffer) }
    }

    private static func finishJSON(with info: DeviceInfo, in buffer: ByteBuffer) {
        buffer.append(",\"info\":")
        info.json.write(to: buffer)
        buffer.append(0x7D)
    }

    private func putKeyFields(_ pen: inout JSONPen) {
        KeyFields.put(key, at: &pen)
        pen.put(number: UInt64(flags.rawValue))
        pen.put(",\"modifiers\":[")
        if flags.rawValue != 0 {
            let first = pen.position
            for (flag, name) in Modifiers.named where flags.contains(flag) {
                pen.put(pen.position == first ? "\"" : ",\"")
                pen.put(name)
                pen.put(0x22)
            }
        }
        pen.put(0x5D)
        if !text.isEmpty {
            pen.put(",\"text\":")
            pen.putString(count: text.count) { text[$0] }
        }
        if scan != 0 {
            pen.put(",\"scan\":")
            pen.put(number: UInt64(scan))
        }
        if isSynthetic { pen.put(",\"synthetic\":true") }
    }

    private func putValueFields(_ pen: inout JSONPen) {
        KeyFields.putNameAndCode(key, at: &pen)
        pen.put(value < 0 ? ",\"value\":-" : ",\"value\":")
        pen.put(number: UInt64(value.magnitude))
        if isInitial { pen.put(",\"initial\":true") }
    }
}
