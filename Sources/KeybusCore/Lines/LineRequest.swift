/// How a client wants what devices type gathered into lines.
package struct LineRequest: Sendable {
    package let devices: [String]
    /// A silence that ends a line, for a scanner that sends no Enter.
    package let gap: Microseconds?

    package init(devices: [String] = [], gap: Microseconds? = nil) { (self.devices, self.gap) = (devices, gap) }

    package var filter: EventFilter {
        var filter = EventFilter(devices: devices)
        filter.isForLines = true
        return filter
    }
}
