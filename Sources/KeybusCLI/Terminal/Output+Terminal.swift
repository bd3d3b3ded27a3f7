private import CKeybusLinux
import Glibc
import KeybusSystem

extension Output {
    var isTerminal: Bool { isatty(descriptor) == 1 }

    /// The terminal's width. Nil for anything else, which gets each row on one line.
    var columns: Int? {
        var size = winsize()
        return ioctl(descriptor, ioctl_get_window_size, &size) == 0 && size.ws_col > 0 ? Int(size.ws_col) : nil
    }

    var usesColor: Bool { isTerminal && environment("NO_COLOR") == nil && environment("TERM") != "dumb" }
}
