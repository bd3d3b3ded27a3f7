import KeybusAPI
import KeybusCore
import KeybusSystem

/// Says which requests are let in, and what each path does.
///
/// `POST /page` opens a page's one stream of server-sent events. `POST /call` starts or stops a call, whose replies
/// come on that stream. Both are POSTs, since a browser names the origin of every one.
final class Bridge {
    /// The module, and the files that it imports.
    private static let scripts: [String: [UInt8]] = [
        "/keybus.js": PackageResources.keybus_js, "/link.js": PackageResources.link_js,
        "/cursors.js": PackageResources.cursors_js, "/ledger.js": PackageResources.ledger_js,
        "/dialog.js": PackageResources.dialog_js,
    ]

    /// Not `localhost`: that may be ::1, where anyone can serve a page on the same port.
    let address: String

    private let origins: Set<String>
    private let socket: String
    private let isDemo: Bool
    private let loop: EventLoop
    private var pages: [String: Page] = [:]

    init(port: UInt16, origins: [String], socket: String, isDemo: Bool, loop: EventLoop) {
        address = "http://127.0.0.1" + (port == 80 ? "" : ":\(port)")
        self.origins = Set(origins + [address])
        self.socket = socket
        self.isDemo = isDemo
        self.loop = loop
    }

    func handle(_ exchange: Exchange) {
        guard exchange.isWhole else { return screen(exchange) }
        switch (exchange.isReading ? "GET" : exchange.method, exchange.path) {
        case ("GET", "/") where "http://" + (exchange.header("Host") ?? "") != address:
            exchange.responseHeaders["Location"] = address + "/"
            exchange.respond(307, address)
        case ("GET", "/"):
            exchange.responseHeaders["Content-Security-Policy"] =
                "frame-ancestors 'none'; default-src 'self' 'unsafe-inline'; img-src data:"
            let script = Array("<script type=\"module\">\n".utf8) + PackageResources.index_js + "</script>\n".utf8
            exchange.respond(200, PackageResources.index_html + script, as: "text/html")
        case ("GET", let path) where Self.scripts[path] != nil:
            exchange.respond(200, Self.scripts[path] ?? [], as: "text/javascript")
        case ("GET", "/keybus.d.ts"): exchange.respond(200, PackageResources.keybus_d_ts, as: "text/plain")
        case ("GET", "/favicon.ico"): exchange.respond(204, [], as: "text/plain")
        case ("OPTIONS", _): answerPreflight(exchange)
        case ("POST", "/page"): open(exchange)
        case ("POST", "/call"): call(exchange)
        default: exchange.respond(404, "There is no such thing here. Import \(address)/keybus.js.")
        }
    }

    /// Answers a request that must go no further, before its body is read.
    private func screen(_ exchange: Exchange) {
        if let reason = objection(to: exchange) {
            Log.warn(reason)
            return exchange.respond(403, reason.visible)
        }
        exchange.responseHeaders["Access-Control-Allow-Origin"] = exchange.header("Origin")
        if exchange.headerSize > HTTPServer.headerLimit {
            exchange.respond(431, "The request's headers are over the limit of 64 KiB. Clear the cookies of 127.0.0.1.")
        } else if exchange.header("Transfer-Encoding") != nil {
            exchange.respond(411, "A request must say how long it is. Send Content-Length.")
        } else if (Int(exchange.header("Content-Length") ?? "0") ?? .max) > Limit.request.value {
            exchange.respond(413, Refusal.limitExceeded(.request).error.description)
        }
    }

    private func objection(to exchange: Exchange) -> String? {
        // A hostile site can point its own name at 127.0.0.1. The browser then sends that name as the host, so it is
        // refused.
        let host = exchange.header("Host") ?? ""
        let parts = host.lowercased().split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
        guard ["127.0.0.1", "localhost"].contains(parts.first), parts.dropFirst().allSatisfy({ UInt16($0) != nil })
        else {
            return
                "Refused the host '\(host.prefix(200))'. Import from \(address), and give the page's site to --origin."
        }
        guard let origin = exchange.header("Origin") else {
            // The files are no secret, and a browser asks for icons and the like by itself.
            let isPublic = exchange.isReading && !["/page", "/call"].contains(exchange.path)
            return isPublic ? nil : "Refused a request with no origin. Make it from a page that --origin names."
        }
        if origins.contains(origin) { return nil }
        return origin == "null"
            ? "Refused the origin 'null', which any site can take. Serve the page over HTTP, and give that to --origin."
            : "Refused the origin '\(origin.prefix(200))'. If the page is yours, add --origin \(origin.prefix(200))."
    }

    /// A browser asks first when a page adds a header, as tracing libraries do, or when a public site calls loopback.
    /// Only an origin that is let in gets this far.
    private func answerPreflight(_ exchange: Exchange) {
        exchange.responseHeaders["Access-Control-Allow-Methods"] = "GET, HEAD, POST"
        exchange.responseHeaders["Access-Control-Allow-Headers"] = exchange.header("Access-Control-Request-Headers")
        exchange.responseHeaders["Access-Control-Allow-Private-Network"] = "true"
        exchange.responseHeaders["Access-Control-Max-Age"] = "600"
        exchange.respond(204, [], as: "text/plain")
    }

    private func open(_ exchange: Exchange) {
        let name = UInt64.random(in: 0 ... .max).hex(16) + UInt64.random(in: 0 ... .max).hex(16)
        do {
            pages[name] = try Page(named: name, on: exchange, socket: socket, loop: loop) { [unowned self] in
                pages[name] = nil
            }
            pages[name]?.getsEveryLine = isDemo
        } catch {
            exchange.respond(503, error.error("open a page's stream").description)
        }
    }

    private func call(_ exchange: Exchange) {
        do throws(Refusal) {
            let json = try JSON(request: exchange.body.bytes, named: "parameters")
            guard let page = pages[try json.required("page")] else {
                return exchange.respond(410, "That page's stream has ended. Open another.")
            }
            let (id, method): (Int64, String?) = try (json.required("id"), json.optional("method"))
            if let method { page.start(id, method, json["parameters"] ?? .object([])) } else { page.stop(id) }
            exchange.respond(202, [], as: "text/plain")
        } catch {
            exchange.respond(400, error.error.description)
        }
    }
}
