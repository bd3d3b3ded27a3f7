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

    private final class DeviceSink: EventSink {
        let backlog: Int = 0
        weak var state: KeyboardState?

        init(_ state: KeyboardState?) { self.state = state }

        func receive(_ event: Event, device: DeviceInfo?) {
            guard let device else { return }
            state?.change(\.devices) {
                $0.devices =
                    $0.devices.filter { $0.id != device.id } + (event.kind == .attached ? [Device(device)] : [])
            }
        }

        func flush() {}

        func end(_ error: KeybusError?) {
            if let error { state?.change(\.error) { $0.error = error } }
        }
    }

    private let registrar: ObservationRegistrar = ObservationRegistrar()
    private let values: Mutex<Values> = Mutex(Values())

    init(worker: Worker) {
        let lease = worker.lease { [weak self] backend in
            var filter = EventFilter()
            filter.kinds = [.attached, .detached]
            let sink = DeviceSink(self)
            do throws(KeybusError) {
                let devices = try backend.subscribe(filter, sink: sink)
                let alerts = try backend.watchAlerts { alert in
                    guard alert != nil || sink.state?.topAlert != nil else { return }
                    sink.state?.change(\.topAlert) { $0.topAlert = alert.map(Alert.Snapshot.init) }
                }
                return Ticket { withExtendedLifetime((devices, alerts)) {} }
            } catch {
                sink.end(error)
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

    /// The change comes before the news of it: an observer on another thread reads at once, and must see the new value.
    private func change<Value>(_ keyPath: KeyPath<KeyboardState, Value>, _ edit: (inout Values) -> Void) {
        values.withLock { edit(&$0) }
        registrar.withMutation(of: self, keyPath: keyPath) {}
    }
}
