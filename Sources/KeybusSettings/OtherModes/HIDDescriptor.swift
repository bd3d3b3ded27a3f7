/// A HID device's report descriptor, as far as it says what kind of device that is.
package struct HIDDescriptor {
    /// The page "Barcode Scanner" of the HID Usage Tables, which HID POS uses.
    package static var scannerPage: UInt16 { 0x8C }

    package private(set) var usagePages: Set<UInt16> = []

    /// A descriptor that is cut short counts as far as it goes.
    package init(_ bytes: [UInt8]) {
        var rest = bytes[...]
        while let prefix = rest.first {
            // The low two bits give the size of the item's data. A long item has its size in the next byte, ahead of its tag.
            let size = prefix == 0xFE ? 2 + Int(rest.dropFirst().first ?? 0) : [0, 1, 2, 4][Int(prefix & 3)]
            guard rest.count > size else { return }
            let value = rest.dropFirst().prefix(min(size, 4)).reversed().reduce(UInt32(0)) { $0 << 8 | UInt32($1) }
            rest = rest.dropFirst(1 + size)
            switch prefix {
            case 0x05, 0x06, 0x07: usagePages.insert(UInt16(truncatingIfNeeded: value))
            // A usage of four bytes has its own page in the upper two.
            case 0x0B: usagePages.insert(UInt16(value >> 16))
            default: break
            }
        }
    }
}
