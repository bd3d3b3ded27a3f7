import KeybusCore

extension Fired {
    /// Appends the same as `json`, and allocates nothing.
    func writeJSON(to buffer: ByteBuffer) {
        var chord = chord
        chord.withUTF8 { name in
            let start = buffer.room(for: 128 + name.count * JSONPen.escapedSize)
            var pen = JSONPen(position: start)
            pen.put("{\"chord\":")
            pen.putString(count: name.count) { name[$0] }
            pen.put(",\"time\":")
            pen.put(number: UInt64(clamping: time))
            pen.put(",\"device\":")
            pen.put(number: UInt64(device))
            if isSynthetic { pen.put(",\"synthetic\":true") }
            if isInitial { pen.put(",\"initial\":true") }
            if isOfWildcard { pen.put(",\"wildcard\":true") }
            pen.put(0x7D)
            buffer.commit(pen.position - start)
        }
    }
}
