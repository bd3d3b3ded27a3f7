private import CKeybusArguments

/// The program's arguments, without its name.
///
/// Swift's own `CommandLine.arguments` is empty where /proc is not mounted, as in the chroot of an image's build.
package func commandWords() -> [String] {
    (1...).lazy.map(keybus_argument).prefix { $0 != nil }.compactMap { $0.map { String(cString: $0) } }
}
