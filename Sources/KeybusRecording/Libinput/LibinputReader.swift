import KeybusCore

/// Reads the devices of `libinput record`, and gives each the events that follow its description.
///
/// Events may be millions and have prose between them, so each is parsed as a YAML text of its own, as is each
/// description.
final class LibinputReader {
    enum Role { case header, filler }

    private let batch: RecordingBatch
    /// The description that is being read. It has a line for each of the file's, so that an error can name one.
    private var description: (firstLine: Int, lastLine: Int, margin: Int, yaml: [UInt8])?
    /// The indentation of the list of devices, once that has begun.
    private var devicesDepth: Int?
    private var tracks: [Track] = []

    init(batch: RecordingBatch) { self.batch = batch }

    var hasDevices: Bool { devicesDepth != nil }

    /// Takes a line that is no event. Nil if it isn't libinput's.
    func read(_ line: PastedLine) throws(Damage) -> Role? {
        let text = line.text
        let startsDevice = text.starts(with: "- node:") || (text.equals("- evdev:") && line.depth == devicesDepth)
        if line.isComment { return hasDevices ? .filler : nil }
        if let margin = description?.margin {
            let isAtMargin = line.depth == margin && (text.isAtKey || text.starts(with: "- "))
            if line.depth > margin || isAtMargin, !text.isAtVersion || hasDevices {
                if text.starts(with: "- "), devicesDepth == nil, startsDevice || text.equals("- evdev:") {
                    devicesDepth = line.depth
                }
                try append(line)
                if text.equals("events:") { try endDescription(isLast: false) }
                return .header
            }
            try endDescription(isLast: true)
        }
        if text.isAtVersion || text.starts(with: "ndevices:") || text.starts(with: "devices:") {
            try deliver()
        } else if startsDevice {
            devicesDepth = line.depth
        } else if hasDevices, text.starts(with: "- - ") || text.contains("evdev: [") {
            throw Damage(line: line.number, "each event needs a line of its own. Give the file as libinput wrote it")
        } else {
            return text.isBetweenFrames ? .filler : nil
        }
        description = (line.number, line.number - 1, line.depth, [])
        try append(line)
        return .header
    }

    func add(_ event: InputEvent) throws(Damage) {
        try endDescription(isLast: false)
        if tracks.isEmpty { tracks = [Track(device: nil)] }
        tracks[tracks.count - 1].add(event)
    }

    func markOmission() {
        if !tracks.isEmpty { tracks[tracks.count - 1].hasOmission = true }
    }

    /// Hands over what has been read, and says whether there was anything.
    @discardableResult func deliver() throws(Damage) -> Bool {
        defer {
            Track.merge(tracks, into: batch)
            tracks = []
            devicesDepth = nil
        }
        try endDescription(isLast: true)
        return !tracks.isEmpty
    }

    private func append(_ line: PastedLine) throws(Damage) {
        guard var open = description else { return }
        // With no second owner, the bytes grow in place.
        description = nil
        open.yaml += repeatElement(0x0A, count: line.number - open.lastLine)
        open.yaml += repeatElement(0x20, count: line.depth - open.margin) + Array(line.text.asYAML.utf8)
        open.lastLine = line.number
        guard open.yaml.count <= 16 * Limit.line.value else {
            throw Damage(
                line: line.number, "this description is longer than the limit of 1 MiB. Check that this is a recording")
        }
        description = open
    }

    /// - Parameter isLast: Whether nothing of the recording follows, so that it may have been cut off.
    private func endDescription(isLast: Bool) throws(Damage) {
        guard let open = description else { return }
        description = nil
        // Prose may have a line such as `version: 2` too.
        guard hasDevices || open.yaml.withUnsafeBytes({ Scanner($0).contains("\ndevices:") }) else { return }
        let root: YAMLNode
        do {
            root = try YAMLNode(parsing: open.yaml, firstLine: open.firstLine - 1)
        } catch {
            guard isLast, (error.line ?? 0) >= open.lastLine, error.cause.hasPrefix("bad YAML") else { throw error }
            tracks.append(Track(device: RecordedDevice()))
            return batch.markCutOff(line: open.lastLine)
        }
        if let version = root["version"], version.scalar != "1" {
            let cause = "libinput record version \(version.scalar.prefix(20)) is unknown. keybus reads version 1"
            throw Damage(line: version.line, cause)
        }
        let devices = (root["devices"] ?? root).children.filter { !$0.children.isEmpty }
        tracks += devices.map { Track(device: RecordedDevice(libinput: $0["evdev"])) }
        guard tracks.count > Limit.devices.value else { return }
        tracks.removeLast(tracks.count - Limit.devices.value)
        throw Damage(line: open.firstLine, "more devices than the limit of \(Limit.devices.value)")
    }
}
