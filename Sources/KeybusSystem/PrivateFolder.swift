import Glibc
import KeybusCore

/// A new temporary folder that only this user may enter. It goes, with its files, when its last reference does.
package final class PrivateFolder: Sendable {
    package let path: String

    package init() throws(KeybusError) {
        // The path of a socket in the folder must fit 108 bytes.
        let parent = environment("TMPDIR").flatMap { $0.hasPrefix("/") && $0.utf8.count <= 80 ? $0 : nil } ?? "/tmp"
        var template = Array((parent + "/keybus.XXXXXX").utf8CString)
        let made = template.withUnsafeMutableBufferPointer {
            $0.baseAddress.flatMap(mkdtemp).map { String(cString: $0) }
        }
        guard let made else {
            throw SystemFailure(code: errno).error(
                "make a folder in \(parent)", next: "Set TMPDIR to one that you may write.")
        }
        path = made
    }

    deinit {
        for name in Files.names(in: path) { unlink(path + "/" + name) }
        rmdir(path)
    }
}
