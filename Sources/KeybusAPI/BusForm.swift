/// A D-Bus method, as a translation to and from one of the service's methods.
package struct BusForm {
    /// Each argument's name, with its D-Bus type.
    package typealias Arguments = KeyValuePairs<String, String>

    package let name: String
    /// The members of an argument of type `a{sv}` are parameters. So is each other argument, by its name.
    package let inputs: Arguments
    package let outputs: Arguments
    /// For a method that returns at once and starts signals, the D-Bus method that stops them.
    package let stopper: String?
    /// D-Bus can leave no argument out, so 0 stands for "none" in these.
    package let zeroMeansNone: [String]
    /// Picks the outputs from the Varlink reply.
    package let results: (JSON) -> [JSON?]

    package init(
        name: String, inputs: Arguments = [:], outputs: Arguments = [:], stopper: String? = nil,
        zeroMeansNone: [String] = [], results: @escaping (JSON) -> [JSON?] = { _ in [] }
    ) {
        self.name = name
        self.inputs = inputs
        self.outputs = outputs
        self.stopper = stopper
        self.zeroMeansNone = zeroMeansNone
        self.results = results
    }

    /// The D-Bus method that ends every stream of signals.
    package static var streamStopper: String { "Unsubscribe" }

    /// The usual form of a stream.
    static func watch(_ name: String, inputs: Arguments = [:]) -> BusForm {
        BusForm(name: name, inputs: inputs, stopper: streamStopper)
    }
}
