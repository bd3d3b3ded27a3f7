/// How an interface spells its options, so that advice can name them as its reader would write them.
package enum Dialect: Sendable {
    /// The command line, and a bindings file.
    case command
    /// Varlink, D-Bus and the browser.
    case wire
    case swift

    /// - Parameter name: The option's name in Varlink, such as `ignoreRepeat`.
    package func option(_ name: String) -> String {
        switch self {
        case .command: "--" + name.map { $0.isUppercase ? "-" + $0.lowercased() : String($0) }.joined()
        case .wire: "the option '\(name)'"
        case .swift: "Line.Options.\(name)"
        }
    }
}
