import Glibc
import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem

/// Gives each device that the filter concerns a twin, and writes to the twins what the filter passes.
final class Twins {
    private final class Writer: Reader {
        let backlog: Int = 0
        let isWaiting: Bool = false
        var twins: [(device: UInt32, twin: Twin)] = []

        func receive(key event: Event) { twins.first { $0.device == event.device }?.twin.send(event) }
        func receive(_ reply: Reply) {}
        func flush() {}
        func end(_ error: KeybusError?) {}
    }

    /// Why the rules can't be applied, if they can't.
    private(set) var fault: Finding?
    private let router: Router
    private let loop: EventLoop
    private let writer: Writer = Writer()
    private var list: BlockList?
    private var desktop: (rule: DesktopRule, ticket: Ticket)?
    private var ledWatches: [UInt32: EventLoop.Watch] = [:]

    init(router: Router, loop: EventLoop) {
        self.router = router
        self.loop = loop
    }

    /// - Parameters:
    ///   - list: Says which devices are filtered. Nil for none.
    ///   - inForce: Says which of their keys are blocked. While the filter is lifted the devices keep their twins.
    func change(to list: BlockList?, inForce: BlockList) {
        fault = nil
        do { if list != nil { _ = try Twin.openUinput() } } catch { fault = Self.finding(for: error) }
        self.list = fault == nil ? list : nil
        loop.pacesClients = self.list != nil
        desktop?.rule.change(to: inForce, at: router.now)
        guard desktop == nil, self.list != nil else { return }
        let outlet = Outlet.internal(to: writer)
        let rule = DesktopRule(inForce, isReplay: false, outlet: outlet)
        desktop = (rule, router.add(DesktopRule.view(of: EventFilter()), for: .service, rule: rule, outlet: outlet))
    }

    var isInUse: Bool { desktop != nil || fault != nil }

    func wants(_ identity: DeviceIdentity, codes: KeySet) -> Bool { list?.concerns(identity, codes: codes) == true }

    /// Makes or removes the device's twin. A device is grabbed for the filter only while it has one.
    func update(_ device: LiveDevice) {
        let info = device.decoder.device
        guard !info.isDedicated, wants(info.identity, codes: info.codes) else { return remove(device) }
        guard device.twin == nil else { return }
        do {
            let twin = try Twin(of: device.evdev)
            ledWatches[info.id] = try loop.watch(twin.number, for: .readable) { [evdev = device.evdev] _ in
                evdev.send(twin.readLEDs())
            }
            writer.twins.append((info.id, twin))
            device.twin = twin
        } catch {
            if error.code != ENODEV { fault = Self.finding(for: error) }
        }
    }

    /// From the moment that the device is grabbed, its keys reach the desktop only through the twin.
    func followGrab(of device: LiveDevice) {
        guard device.twin != nil, device.isGrabbed, device.filteredSince == nil else { return }
        device.filteredSince = device.grabTime
        desktop?.rule.startFiltering(device.decoder.device.id, since: device.grabTime)
    }

    func remove(_ device: LiveDevice) {
        guard device.twin != nil else { return }
        let id = device.decoder.device.id
        ledWatches[id] = nil
        writer.twins.removeAll { $0.device == id }
        device.filteredSince = nil
        device.twin = nil
        desktop?.rule.stopFiltering(id, at: router.now)
    }

    private static func finding(for failure: SystemFailure) -> Finding {
        let cause = failure.error("use /dev/uinput", next: "So the filter blocks nothing.").description
        if failure.code == EACCES || failure.code == EPERM {
            return Finding(
                .filter,
                cause
                    + " The package keybus-filter gives the service that right. Install it from the folder with keybus's packages.",
                command: "sudo apt install ./keybus-filter_*.deb")
        }
        return Finding(
            .filter, cause + " Its module may not be loaded.",
            command: "sudo modprobe uinput && sudo systemctl restart keybus")
    }
}
