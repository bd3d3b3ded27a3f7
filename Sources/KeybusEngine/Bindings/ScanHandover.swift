import KeybusCore

/// Says at a reload whose line is whose. A scan that is under way belongs to the watches from before, and every later one
/// to those from after. A place in a device's keys is the time of its latest press.
struct ScanBorders {
    /// For each device that was in a scan, the place where that scan ended. Nil while it goes on.
    private var ends: [UInt32: Microseconds?] = [:]
    /// Where each of those devices stood at the last look.
    private var seen: [UInt32: Microseconds]

    /// - Parameter scanning: The place of each device that is in a scan.
    init(scanning: [UInt32: Microseconds]) {
        seen = scanning
        ends = scanning.mapValues { _ in nil }
    }

    var isSettled: Bool { seen.isEmpty }

    func isEarlier(_ device: UInt32, at place: Microseconds) -> Bool {
        ends[device].map { place <= ($0 ?? .max) } ?? false
    }

    /// An earlier watch has given a line or a drop.
    mutating func endScan(of device: UInt32, at place: Microseconds) {
        guard seen[device] != nil else { return }
        seen[device] = nil
        ends[device] = place
    }

    mutating func endAll(at places: (UInt32) -> Microseconds?) {
        for (device, earlier) in seen { endScan(of: device, at: places(device) ?? earlier) }
    }

    /// Ends the scans of the devices that have sent no key since the last look.
    mutating func look(at places: (UInt32) -> Microseconds?) {
        for (device, earlier) in seen {
            let place = places(device) ?? earlier
            if place == earlier { endScan(of: device, at: place) } else { seen[device] = place }
        }
    }
}

/// The borders of one reload, which the watches on both sides of it share.
final class ScanHandover {
    var borders: ScanBorders
    var onSettled: () -> Void = {}

    init(scanning: [UInt32: Microseconds]) { borders = ScanBorders(scanning: scanning) }
}
