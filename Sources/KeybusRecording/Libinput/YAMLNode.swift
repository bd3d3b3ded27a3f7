private import CKeybusYaml
import KeybusCore

/// A YAML value, as libyaml parses it.
struct YAMLNode {
    let line: Int
    private(set) var scalar: String = ""
    /// The items of a sequence, or the keys and values of a mapping in turn.
    private(set) var children: [YAMLNode] = []

    var numbers: [Int64] { children.compactMap { Int64($0.scalar) } }
    var pairs: [(key: String, value: YAMLNode)] {
        stride(from: 1, to: children.count, by: 2).map { (children[$0 - 1].scalar, children[$0]) }
    }

    subscript(key: String) -> YAMLNode? { pairs.first { $0.key == key }?.value }

    private init(line: Int) { self.line = line }

    init(parsing text: [UInt8], firstLine: Int) throws(Damage) {
        self = try text.withUnsafeBufferPointer { bytes throws(Damage) in try Self.parse(bytes, firstLine: firstLine) }
    }

    private static func parse(_ text: UnsafeBufferPointer<UInt8>, firstLine: Int) throws(Damage) -> YAMLNode {
        let parser = UnsafeMutablePointer<yaml_parser_t>.allocate(capacity: 1)
        defer { parser.deallocate() }
        guard yaml_parser_initialize(parser) == 1 else { throw Damage(line: firstLine, "there is no memory left") }
        defer { yaml_parser_delete(parser) }
        yaml_parser_set_input_string(parser, text.baseAddress, text.count)
        var open: [YAMLNode] = []
        while true {
            var event = yaml_event_t()
            guard yaml_parser_parse(parser, &event) == 1 else { throw failure(of: parser.pointee, firstLine) }
            defer { yaml_event_delete(&event) }
            var node = YAMLNode(line: firstLine + event.start_mark.line)
            switch event.type {
            case YAML_SCALAR_EVENT:
                let bytes = UnsafeBufferPointer(start: event.data.scalar.value, count: event.data.scalar.length)
                node.scalar = String(decoding: bytes, as: UTF8.self)
            case YAML_SEQUENCE_START_EVENT, YAML_MAPPING_START_EVENT:
                open.append(node)
                if open.count <= Limit.nesting.value { continue }
                throw Damage(line: node.line, "the YAML is nested deeper than the limit of \(Limit.nesting.value)")
            case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT: node = open.popLast() ?? node
            case YAML_ALIAS_EVENT:
                throw Damage(line: node.line, "YAML aliases are refused. libinput record writes none")
            case YAML_STREAM_END_EVENT: return node
            default: continue
            }
            if open.isEmpty { return node }
            open[open.count - 1].children.append(node)
        }
    }

    private static func failure(of state: yaml_parser_t, _ firstLine: Int) -> Damage {
        let context = state.context.map { String(cString: $0) } ?? ""
        // An open bracket or quote is noticed lines later, and the place to mend is where it opened.
        let mark =
            context.isEmpty || context.hasPrefix("while parsing a block") ? state.problem_mark : state.context_mark
        let problem = state.problem.map { String(cString: $0) } ?? "out of memory"
        return Damage(line: firstLine + mark.line, "bad YAML: \(problem). Mend or delete this line")
    }
}
