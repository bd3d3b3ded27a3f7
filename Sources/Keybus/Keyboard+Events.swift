import KeybusAPI
import KeybusCore

extension Keyboard {
    /// Subscribes to events. The stream opens with `attached` for each device, and then `ready`.
    ///
    /// An empty list narrows nothing. A consumer that falls thousands of events behind gets `lost`.
    ///
    /// - Parameters:
    ///   - keys: Passes these keys and controls, whatever is held with them.
    ///   - chords: Passes a key's down where it matches, with its repeats and its up. One with no modifier is its key.
    ///   - kinds: Passes only these of `down`, `up` and `repeat`.
    ///   - devices: Globs, tried on each device's node, links, name, serial and `vendor:product`.
    /// - Returns: A sequence that ends with a recording, and outlives a restart of the service.
    public func events(keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [])
        -> KeyboardSequence<KeyEvent>
    {
        events(keys: keys, chords: chords, kinds: kinds, devices: devices, controls: false)
    }

    /// Subscribes to events, and with `controls` to every button, switch and dial too.
    public func events(
        keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [], controls: Bool
    ) -> KeyboardSequence<KeyEvent> {
        events(keys: keys, chords: chords, kinds: kinds, devices: devices, controls: controls, scanCodes: false)
    }

    /// Subscribes to events, and with `scanCodes` to each scan code that comes with no key too. Those count as typing.
    public func events(
        keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [],
        controls: Bool = false,
        scanCodes: Bool
    ) -> KeyboardSequence<KeyEvent> {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            var filter = EventFilter(devices: devices)
            filter.kinds = kinds.map(\.base)
            filter.wantsAllControls = controls
            filter.wantsScanCodes = scanCodes
            for chord in keys.map({ Chord($0) }) + chords { try filter.add(key: chord.description) }
            let reader = Relay(to: channel) { reply in
                if let (event, device) = reply.item.event { channel.send(.element(KeyEvent(event, info: device))) }
            }
            return try backend.open(Subscribe(filter), for: reader)
        }
    }
}
