import KeybusCore

/// Reads the lines with which evemu describes a device, such as `N: name`.
struct EvemuHeader {
    typealias Role = Header.Role

    /// True once the file has shown an evemu header, after which a bad header line is damage and not prose.
    private var isEvemu: Bool = false
    /// The type of the last `B:` line, and the code that its next line starts at.
    private var mask: (type: Int64, code: Int64) = (0, 0)

    /// - Parameter hasBegun: Whether a line ahead of this one has described the device.
    mutating func read(_ line: PastedLine, into device: inout RecordedDevice, hasBegun: Bool) throws(Damage) -> Role? {
        var text = line.text
        if line.isComment, let version = text.after("EVEMU "), text.count - version.count <= 9 {
            guard !version.isAtDigit || version.starts(with: "1") else {
                throw Damage(line: line.number, "evemu format \(version.text) is unknown. keybus reads 1.0 to 1.3")
            }
            isEvemu = true
            return .field
        }
        if line.isComment, isEvemu, let names = text.after("Keymap: "), let layout = LayoutNames(text: names.text) {
            device.layout = layout
            return .field
        }
        let tag = Unicode.Scalar(text.take(1).next)
        guard "NIBLPAS".unicodeScalars.contains(tag), text.skip(":") else { return nil }
        text.skipBlanks()
        // A line that has a time behind its tag is no header. It is an event whose tag is damaged.
        var time = text
        guard time.timestamp() == nil || !line.text.looksLikeEvent else { return nil }
        if tag == "N" {
            guard !text.starts(with: "Name=\""), !text.starts(with: "input/") else { return nil }
            device.identity.name = text.text
            mask = (0, 0)
            return .field
        }
        var numbers: [Int64] = []
        while let number = text.number(radix: 16) {
            numbers.append(number)
            text.skipBlanks()
        }
        if tag == "L" || tag == "S", isEvemu, numbers.count == 2, numbers[1] == 1 {
            device.turnOn(type: tag == "L" ? 0x11 : 5, code: numbers[0])
        }
        guard tag == "I" || tag == "B" else { return isEvemu ? .field : nil }
        let isWhole = text.isAtEnd || text.next == 0x23
        if isWhole, tag == "I" ? device.setIdentifiers(numbers) : addMask(numbers, to: &device) {
            isEvemu = true
            return .field
        }
        guard isEvemu || hasBegun, !line.text.contains("=") else { return nil }
        guard !isWhole else { return .cut }
        let form = tag == "I" ? "four numbers" : "a type and eight bytes"
        throw Damage(line: line.number, "expected \(form) in hex after '\(tag):'. Mend or delete this line")
    }

    private mutating func addMask(_ numbers: [Int64], to device: inout RecordedDevice) -> Bool {
        guard numbers.count == 9 else { return false }
        let first = numbers[0] == mask.type ? mask.code : 0
        let bits = (Int64(0)..<64).filter { (bit: Int64) in (numbers[1 + Int(bit / 8)] >> (bit % 8)) & 1 != 0 }
        device.list(type: numbers[0], codes: bits.map { first + $0 })
        mask = (numbers[0], first + 64)
        return true
    }
}
