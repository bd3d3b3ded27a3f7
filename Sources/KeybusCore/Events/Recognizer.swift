/// A pure rule that turns the stream, and the passing of time, into something larger.
package protocol Recognizer {
    associatedtype Output

    mutating func receive(_ event: Event, device: DeviceInfo?) -> [Output]
    /// Lets the stream's clock reach that time with no event.
    mutating func advance(to time: Microseconds) -> [Output]
    /// When `advance` would next have something to say.
    var deadline: Microseconds? { get }
}
