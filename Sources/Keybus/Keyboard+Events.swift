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
    ///   - controls: Adds every button, switch and dial.
    ///   - scanCodes: Adds each scan code that comes with no key. Those count as typing.
    /// - Returns: A sequence that ends with a recording, and outlives a restart of the service.
    public func events(
        keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [],
        controls: Bool = false, scanCodes: Bool = false
    ) -> KeyboardSequence<KeyEvent> {
        events(
            keys: keys, chords: chords.map(\.description), kinds: kinds, devices: devices, controls: controls,
            scanCodes: scanCodes)
    }

    /// Subscribes to events, with the chords written as text, such as `ctrl+c`. The sequence throws for a misspelt one.
    public func events(
        keys: [KeyCode] = [], chords: [some StringProtocol], kinds: [KeyEvent.Kind] = [], devices: [String] = [],
        controls: Bool = false, scanCodes: Bool = false
    ) -> KeyboardSequence<KeyEvent> {
        let texts = keys.map { Chord($0).description } + chords.map { String($0) }
        return KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            var filter = EventFilter(devices: devices)
            filter.kinds = kinds.map(\.base)
            filter.wantsAllControls = controls
            filter.wantsScanCodes = scanCodes
            for text in texts { try filter.add(key: text) }
            let reader = Relay(to: channel) { reply in
                if let (event, device) = reply.item.event { channel.send(.element(KeyEvent(event, info: device))) }
            }
            return try backend.open(Subscribe(filter), for: reader)
        }
    }
}
