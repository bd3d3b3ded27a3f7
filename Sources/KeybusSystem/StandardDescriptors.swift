import Glibc

/// Fills the places of a closed standard input, output or error. The next file to be opened would otherwise take one,
/// and get the output.
///
/// Each is opened the wrong way round, so that using it still fails as it would if it were closed.
package func reserveStandardDescriptors() {
    for number in [STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO] where fcntl(number, F_GETFD) == -1 {
        _ = open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY)
    }
}
