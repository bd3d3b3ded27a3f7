import KeybusCore

/// Gathers a device's description from the header of evtest or of evemu, whose comments repeat evtest's listing.
struct Header {
    enum Role { case field, cut, comment }

    private var device: RecordedDevice?
    private var evemu: EvemuHeader = EvemuHeader()
    private var listedType: Int64?
    /// A name alone proves nothing: udevadm and /proc print `N:` lines too.
    private(set) var isCertain: Bool = false

    /// The description so far. One that rests on a name alone is given only to evemu events that follow it.
    mutating func take(forEvemuEvents: Bool) -> RecordedDevice? {
        defer { isCertain = false }
        return device.take().flatMap { isCertain || forEvemuEvents ? $0 : nil }
    }

    /// Nil if the line belongs to no header.
    mutating func read(_ line: PastedLine) throws(Damage) -> Role? {
        var (text, edited) = (line.text, device ?? RecordedDevice())
        text.skip("#")
        text.skipBlanks()
        if readListing(text, into: &edited) {
            device = edited
            isCertain = true
            return .field
        }
        if text.contains(Scanner.evtestBanner) { return .field }
        let role = try evemu.read(line, into: &edited, hasBegun: device != nil)
        if edited != device ?? RecordedDevice() { device = edited }
        if role == .field, text.starts(with: "I:") || text.starts(with: "B:") {
            device = edited
            isCertain = true
        }
        return role ?? (line.isComment ? .comment : nil)
    }

    private mutating func readListing(_ text: Scanner, into device: inout RecordedDevice) -> Bool {
        var line = text
        if line.skip("Input device name: \"") {
            device.identity.name = line.take(line.count - (line.ends(inOneOf: "\"") ? 1 : 0)).text
        } else if line.skip("Input device ID:") {
            let labels: [StaticString] = ["bus ", "vendor ", "product ", "version "]
            return device.setIdentifiers(
                labels.compactMap { label in
                    var field = line.after(label)
                    if field?.skip("0x") == false { field?.skip("0X") }
                    return field?.number(radix: 16)
                })
        } else if line.skip("Event type "), let type = line.number(radix: 10) {
            listedType = type
            device.list(type: type, codes: [])
        } else if line.skip("Event code "), let code = line.number(radix: 10) {
            guard let listedType else { return true }
            device.list(type: listedType, codes: [code])
            if line.contains(" state 1") { device.turnOn(type: listedType, code: code) }
        } else {
            return false
        }
        return true
    }
}
