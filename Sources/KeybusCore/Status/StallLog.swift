/// The lines that readers have lost because they had stopped reading.
package final class StallLog {
    private static var span: Microseconds { 60 * .second }
    private static var capacity: Int { 64 }

    /// Since the service started, summed over the readers.
    package private(set) var lineCount: Int = 0
    private var readers: [(client: Client, lineCount: Int, lastLoss: Microseconds)] = []

    package init() {}

    package func countLine(lostBy client: Client, at time: Microseconds) {
        lineCount += 1
        guard let index = readers.indices.first(where: { readers[$0].client.pid == client.pid }) else {
            readers = readers.suffix(Self.capacity - 1) + [(client, 1, time)]
            return
        }
        readers[index].lineCount += 1
        readers[index].lastLoss = time
    }

    package func findings(at time: Microseconds) -> [Finding] {
        readers.filter { time - $0.lastLoss <= Self.span }.map { Finding(stalled: $0.client, lineCount: $0.lineCount) }
    }
}
