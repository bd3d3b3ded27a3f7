extension DeviceInfo {
    /// A dedicated device's description, as far as its lines and their readers need it.
    var words: [UInt64] {
        func write(to words: inout WordWriter) {
            words.put(id)
            words.put(identity.name)
            for text in [identity.path, identity.phys, identity.uniq] { words.put(text) }
            for number in [identity.bus, identity.vendor, identity.product, identity.version] { words.put(number) }
            words.put(identity.links.count)
            for link in identity.links { words.put(link) }
            for text in [group?.name, setup.layout, setup.lines.property] { words.put(text) }
            words.put(group?.id ?? 0)
            words.put(isFullKeyboard)
        }
        var counter = WordWriter(UnsafeMutableBufferPointer(start: nil, count: 0))
        write(to: &counter)
        return Array(unsafeUninitializedCapacity: counter.count) { room, count in
            var writer = WordWriter(room)
            write(to: &writer)
            count = writer.count
        }
    }

    convenience init(_ words: inout WordReader) throws(UnusableState) {
        let id: UInt32 = try words.number()
        var identity = DeviceIdentity(name: try words.text() ?? "", path: try words.text())
        (identity.phys, identity.uniq) = (try words.text(), try words.text())
        (identity.bus, identity.vendor) = (try words.number(), try words.number())
        (identity.product, identity.version) = (try words.number(), try words.number())
        identity.links = try words.list { words throws(UnusableState) in try words.text() ?? "" }
        var setup = Setup(isDedicated: true)
        let groupName = try words.text()
        setup.layout = try words.text()
        guard let lines = try? LineOptions(property: words.text() ?? "") else { throw UnusableState() }
        setup.lines = lines
        let groupID: UInt32 = try words.number()
        setup.group = groupName.map { Group(name: $0, id: groupID) }
        self.init(id: id, identity: identity, setup: setup, isFullKeyboard: try words.flag())
    }
}
