import CKeybusMicroHTTP
import Glibc
import KeybusCore

/// One request and its response, which is either whole or a stream.
final class Exchange {
    let method: String
    let path: String
    let body: ByteBuffer = ByteBuffer(capacity: 256)
    private(set) var isWhole: Bool = false
    var responseHeaders: [String: String] = ["Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"]

    /// What a stream has yet to send.
    let output: ByteBuffer = ByteBuffer(capacity: 4096)
    var onDrain: () -> Void = {}
    /// Runs while the socket is still open.
    var onComplete: () -> Void = {}

    private let server: HTTPServer
    private var connection: OpaquePointer?
    private var isSuspended: Bool = false
    private var isEnding: Bool = false
    /// How much of the library's buffer holds what it was last given to send.
    private var sentCount: Int = 0

    init(_ connection: OpaquePointer, _ method: String, _ path: String, server: HTTPServer) {
        self.connection = connection
        self.method = method
        self.path = path
        self.server = server
    }

    var socket: Int32 { connection.map(http_socket) ?? -1 }
    var headerSize: Int { connection.map(http_header_size) ?? 0 }
    /// A HEAD is answered as a GET is, and the library leaves the body out.
    var isReading: Bool { method == "GET" || method == "HEAD" }

    func header(_ name: String) -> String? {
        MHD_lookup_connection_value(connection, http_header_kind, name).map { String(cString: $0) }
    }

    /// No bytes mean the end of the body. They may hold a secret, so the library's copy is wiped.
    func receive(_ bytes: UnsafeRawBufferPointer) {
        body.append(bytes)
        if let start = bytes.baseAddress { explicit_bzero(UnsafeMutableRawPointer(mutating: start), bytes.count) }
        isWhole = bytes.isEmpty
    }

    func respond(_ status: UInt32, _ text: String) { respond(status, Array((text + "\n").utf8), as: "text/plain") }

    func respond(_ status: UInt32, _ content: [UInt8], as type: String) {
        var content = content
        queue(status, MHD_create_response_from_buffer(content.count, &content, http_must_copy), as: type)
    }

    func startStream(as type: String) {
        http_never_time_out(connection)
        responseHeaders["Connection"] = "close"
        let response = MHD_create_response_from_callback(
            http_unknown_size, 4096,
            { context, _, room, size in
                guard let context else { return http_end_of_stream }
                return Unmanaged<Exchange>.fromOpaque(context).takeUnretainedValue()
                    .fill(UnsafeMutableRawBufferPointer(start: room, count: size))
            }, Unmanaged.passUnretained(self).toOpaque(), nil)
        queue(200, response, as: type)
    }

    func flush() {
        guard !output.isEmpty || isEnding, isSuspended, let connection else { return }
        isSuspended = false
        MHD_resume_connection(connection)
        server.wake()
    }

    func endStream() {
        isEnding = true
        flush()
    }

    func complete() {
        onComplete()
        connection = nil
        onComplete = {}
        onDrain = {}
    }

    private func fill(_ room: UnsafeMutableRawBufferPointer) -> Int {
        // The library asks again, with the same buffer, as soon as it has sent what may have been a prompt's text.
        if let start = room.baseAddress { explicit_bzero(start, min(sentCount, room.count)) }
        guard !isEnding else { return http_end_of_stream }
        let count = min(room.count, output.count)
        room.copyMemory(from: UnsafeRawBufferPointer(rebasing: output.bytes[..<count]))
        output.wipeFirst(count)
        sentCount = count
        if count == 0 {
            // With nothing to send, the connection is suspended. libmicrohttpd would otherwise ask for more at once,
            // and spin.
            MHD_suspend_connection(connection)
            isSuspended = true
            onDrain()
        }
        return count
    }

    private func queue(_ status: UInt32, _ response: OpaquePointer?, as type: String) {
        guard let response else { return }
        MHD_add_response_header(response, "Content-Type", type + "; charset=utf-8")
        for (name, value) in responseHeaders { MHD_add_response_header(response, name, value) }
        MHD_queue_response(connection, status, response)
        MHD_destroy_response(response)
    }
}
