import Glibc

/// One alert's use of a terminal that other alerts may be using too. The last to leave puts its modes back.
///
/// Each alert locks one byte of the terminal's device file, which is how the alerts find each other. The byte's offset
/// encodes the modes that the terminal had before the first alert came.
struct TerminalClaim {
    private static var silencedModes: [tcflag_t] { [tcflag_t(ECHO), tcflag_t(ECHONL), tcflag_t(ICANON)] }
    private static var placesPerProcess: off_t { 1 << silencedModes.count }

    let device: dev_t
    private let descriptor: Int32
    private var modes: termios = termios()
    /// A job in the background would be stopped for changing its terminal.
    private let mayChangeModes: Bool

    /// Nil if it is no terminal.
    init?(_ descriptor: Int32) {
        var status = stat()
        guard fstat(descriptor, &status) == 0, tcgetattr(descriptor, &modes) == 0 else { return nil }
        let foreground = tcgetpgrp(descriptor)
        self.descriptor = descriptor
        device = status.st_rdev
        mayChangeModes = foreground == -1 || foreground == getpgrp()
    }

    var hasSeveralAlerts: Bool { otherPlace != nil }

    /// The keys that answer also go to the terminal, which must neither echo them nor keep them for the shell.
    mutating func silenceInput() {
        var (silent, place) = (modes, off_t(getpid()) * Self.placesPerProcess)
        let other = otherPlace
        for (bit, mode) in Self.silencedModes.enumerated() {
            if let other, other >> bit & 1 == 1 { modes.c_lflag |= mode }
            if modes.c_lflag & mode != 0 { place += 1 << bit }
            silent.c_lflag &= ~mode
        }
        _ = lock(F_SETLK, F_WRLCK, start: place, length: 1)
        if mayChangeModes { tcsetattr(descriptor, TCSANOW, &silent) }
    }

    /// Ends the claim. Call this ahead of `hasSeveralAlerts`, so that of two who leave at once, one knows that it is the last.
    func leave() { _ = lock(F_SETLK, F_UNLCK) }

    func restoreInput() {
        guard mayChangeModes else { return }
        tcflush(descriptor, TCIFLUSH)
        var modes = modes
        if !hasSeveralAlerts { tcsetattr(descriptor, TCSANOW, &modes) }
    }

    private var otherPlace: off_t? { lock(F_GETLK, F_WRLCK).flatMap { $0.l_type == F_UNLCK ? nil : $0.l_start } }

    private func lock(_ command: Int32, _ type: Int32, start: off_t = 0, length: off_t = 0) -> flock? {
        var request = flock()
        request.l_type = Int16(type)
        request.l_start = start
        request.l_len = length
        return fcntl(descriptor, command, &request) == 0 ? request : nil
    }
}
