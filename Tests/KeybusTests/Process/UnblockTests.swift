import Foundation
import Testing

/// What `keybus unblock` refuses before it asks the service.
@Suite struct UnblockTests {
    let scratch = Scratch()

    @Test(
        arguments: [
            (nil, 0o600, "No such file"), ("", 0o600, "has no PIN"), (" \r\n", 0o600, "has no PIN"),
            ("4711\n", 0o640, "others can read"), ("4711\n", 0o602, "others can read"),
            ("1\n2\n", 0o600, "several lines"),
            (String(repeating: "1", count: 65), 0o600, "up to 64"), ("4\u{0}7\u{0}", 0o600, "UTF-16"),
        ] as [(String?, mode_t, String)]) func aBadPINFileIsRefused(content: String?, mode: mode_t, cause: String)
        throws
    {
        if let content { chmod(try scratch.write(content.utf8, to: "pin"), mode) }
        let command = try keybus("unblock", "--chord", "f1", "--pin-file", scratch["pin"], "--socket", scratch["none"])
        #expect(try command.wait() == 2 && command.errors.contains(cause), "\(command.errors)")
    }
}
