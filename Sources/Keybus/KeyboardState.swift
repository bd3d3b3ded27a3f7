import KeybusAPI
import KeybusCore
import Observation
import Synchronization

/// The attached devices and the top alert, kept up to date for as long as this object lives.
///
/// It works with `withObservationTracking` and `Observations`. It starts empty, and changes on the keyboard's thread.
public final class KeyboardState: Observable, Sendable {
    private struct Values {
        var devices: [Device] = []
        var topAlert: Alert.Snapshot?
        var error: KeybusError?
        var lease: Lease?
    }

    private let registrar: ObservationRegistrar = ObservationRegistrar()
    private let values: Mutex<Values> = Mutex(Values())

    init(worker: Worker) {
        let lease = worker.lease { [weak self] backend in
            var filter = EventFilter()
            filter.kinds = [.attached, .detached]
            let reader = Listener(onEnd: { [weak self] in self?.stop(with: $0) }, { [weak self] in self?.follow($0) })
            do throws(KeybusError) {
                let streams = [
                    try backend.open(Subscribe(filter), for: reader), try backend.open(WatchAlerts(), for: reader),
                ]
                return Ticket { withExtendedLifetime(streams) {} }
            } catch {
                reader.end(error)
                return nil
            }
        }
        values.withLock { $0.lease = lease }
    }

    /// The devices that are attached, oldest first.
    public var devices: [Device] {
        registrar.access(self, keyPath: \.devices)
        return values.withLock { $0.devices }
    }

    /// The alert that listens for keys, whichever program presented it.
    public var topAlert: Alert.Snapshot? {
        registrar.access(self, keyPath: \.topAlert)
        return values.withLock { $0.topAlert }
    }

    /// Why the values are no longer kept up to date, if that is so.
    public var error: KeybusError? {
        registrar.access(self, keyPath: \.error)
        return values.withLock { $0.error }
    }

    private func follow(_ item: Item) {
        switch item {
        case .notice(let event, let device?):
            change(\.devices) { values in
                values.devices.removeAll { $0.id == device.id }
                if event.kind == .attached { values.devices.append(Device(device)) }
            }
        case .alert(let alert) where alert != nil || values.withLock({ $0.topAlert != nil }):
            change(\.topAlert) { $0.topAlert = alert }
        default: break
        }
    }

    private func stop(with error: KeybusError?) {
        if let error { change(\.error) { $0.error = error } }
    }

    /// The value changes before its observers are told, since an observer on another thread reads it at once.
    private func change<Value>(_ keyPath: KeyPath<KeyboardState, Value>, _ edit: (inout Values) -> Void) {
        values.withLock { edit(&$0) }
        registrar.withMutation(of: self, keyPath: keyPath) {}
    }
}
