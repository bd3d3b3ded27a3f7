import KeybusAPI
import KeybusCore

extension Engine {
    /// Lifts the filter until the ticket is released.
    func unblock() -> Ticket {
        unblockCount += 1
        applyFilter()
        return Ticket { [self] in
            unblockCount -= 1
            applyFilter()
        }
    }

    func applyFilter() { source.apply(filter, isLifted: unblockCount > 0) }

    /// Gives the reader what the desktop would get of a recording under these rules.
    package func showDesktop(under rules: FilterRules, through filter: EventFilter, to reader: any Reader)
        throws(KeybusError)
        -> OpenStream
    {
        try source.prepareForListener()
        let stream = OpenStream(Subscribe(filter).shapes, for: reader) { [router] in router.now }
        if !filter.controls.isEmpty { source.follow(router.takeDemand(with: filter)) }
        var wider = filter
        wider.kinds = []
        let list = BlockList(rules, roles: keymap.roles)
        let rule = DesktopRule(list, isReplay: true, alerts: router.alerts, output: stream.outlets[0].send(key:))
        stream.source = router.add(DesktopRule.view(of: wider), for: .service, rule: rule, outlet: stream.outlets[0])
        return stream
    }
}
