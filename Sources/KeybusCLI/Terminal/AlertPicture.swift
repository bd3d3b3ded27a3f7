import KeybusCore

/// Lays an alert out as a box that fits its content and the terminal.
struct AlertPicture {
    /// One line inside the box. The styles are SGR attributes, which read on any background where a colour may not.
    private struct Row {
        var spans: [(text: String, style: String?)] = []
        var width: Int { spans.reduce(0) { $0 + $1.text.displayWidth } }

        init(_ text: String = "", style: String? = nil) { spans = [(text, style)] }
    }

    private static var widestText: Int { 60 }

    var columns: Int
    var rows: Int = .max
    var usesUnicode: Bool
    var usesStyles: Bool = false
    /// The column of the right border. The cursor is moved there, so that the box stays whole where a terminal gives a
    /// character another width than we do.
    var margin: Int?

    /// The lines of the box, and its width.
    func draw(_ alert: AlertState, secondsLeft: Int64?) -> (lines: [String], width: Int) {
        let room = max(columns - 4, 8)
        let buttons = alert.buttons.enumerated().map { index, label in
            let keys = alert.keys.filter { $0.value == index }.keys.sorted { $0.rawValue < $1.rawValue }.map(
                \.shortName)
            return (alert.destructiveIndexes.contains(index) ? "! " : "")
                + safe(label.map { $0.isNewline ? " " : String($0) }.joined())
                + (keys.isEmpty ? "" : " (\(keys.prefix(3).joined(separator: " ")))")
        }
        let rowWidth = buttons.reduce(-2) { $0 + $1.displayWidth + 8 }
        let (title, message) = (paragraphs(alert.title), paragraphs(alert.message ?? ""))
        let textWidth = min(
            (title + message + buttons.map { "[  \($0)  ]" }).map(\.displayWidth).max() ?? 0, Self.widestText)
        let width = min(
            room, max(textWidth, rowWidth <= room ? rowWidth : 0, alert.field == nil ? Self.hint.count : 36))

        var text = title.flatMap { $0.wrapped(to: width) }.map { Row($0, style: "1") }
        if !message.isEmpty { text += [Row()] + message.flatMap { $0.wrapped(to: width) }.map { Row($0) } }
        var (choices, focusRow) =
            rowWidth <= width
            ? ([row(of: buttons, in: alert, width: width)], 0)
            : stack(buttons, in: alert, width: width)
        let retry = alert.retry ? String("Type it again".prefix(width)) : ""
        let field = alert.field == nil ? [] : [self.field(of: alert, width: width), Row(retry, style: "1")]
        let state =
            !alert.isTop ? "Another alert is on top" : alert.isGrabbed == false ? "Wait: release all keys" : Self.hint
        let notes = [state, secondsLeft.map { "\($0) s left" }]
        var footer = [Row()] + notes.compactMap { $0 }.flatMap { $0.wrapped(to: width) }.map { Row($0) }

        // On a short terminal the hint gives way first, then the text, and last the buttons far from the focus.
        let height = max(rows - 3 - field.count, 3)
        if text.count + choices.count + footer.count > height {
            footer = state == Self.hint ? footer.suffix(secondsLeft == nil ? 0 : 1) : [footer[1]]
        }
        let choiceRoom = max(1, height - footer.count - min(text.count, 2))
        if choices.count > choiceRoom {
            focusRow = min(max(0, focusRow - choiceRoom / 2), choices.count - choiceRoom)
            choices = Array(choices[focusRow..<focusRow + choiceRoom])
        }
        let textRoom = max(1, height - footer.count - choices.count)
        if text.count > textRoom { text = text.prefix(max(1, textRoom - 1)) + (textRoom > 1 ? [Row("...")] : []) }
        return (frame(text + [Row()] + field + choices + footer, width: width), width + 4)
    }

    private static var hint: String { "Tab moves, Enter chooses" }

    private func paragraphs(_ text: String) -> [String] {
        text.isEmpty ? [] : text.split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }.map(safe)
    }

    private func safe(_ text: some StringProtocol) -> String {
        let visible = text.map { $0 == "\t" ? " " : String($0) }.joined().visible
        return usesUnicode
            ? visible
            : String(
                visible.map {
                    $0.isASCII ? $0 : $0.unicodeScalars.first.flatMap { $0.isASCII ? Character($0) : nil } ?? "?"
                })
    }

    /// The end of the text and a cursor. Until the grab is in place typing would go elsewhere, so there is no cursor.
    private func field(of alert: AlertState, width: Int) -> Row {
        let (dot, more, cursor, line) = usesUnicode ? ("•", "…", "█", "_") : ("*", "<", "|", "_")
        guard alert.isGrabbed == true else { return Row(String(repeating: ".", count: width), style: "2") }
        var text = Substring(alert.text.map(safe) ?? String(repeating: dot, count: alert.length ?? 0))
        let isCut = text.displayWidth >= width
        if isCut { text = text.suffix(width) }
        while isCut, text.displayWidth > width - 2 { text = text.dropFirst() }
        var row = Row((isCut ? more : "") + text + cursor)
        row.spans.append((String(repeating: line, count: max(0, width - row.width)), "2"))
        return row
    }

    /// The marks show the focus where there is neither colour nor reverse video.
    private func button(_ label: String, at index: Int, in alert: AlertState) -> (text: String, style: String?) {
        let isRed = alert.destructiveIndexes.contains(index)
        return index == alert.focus ? ("[> \(label) <]", isRed ? "7;31" : "7") : ("[  \(label)  ]", isRed ? "31" : nil)
    }

    private func row(of labels: [String], in alert: AlertState, width: Int) -> Row {
        var row = Row()
        for (index, label) in labels.enumerated() {
            row.spans += [(index == 0 ? "" : "  ", nil), button(label, at: index, in: alert)]
        }
        row.spans[0].text = "".filled(to: width - row.width)
        return row
    }

    private func stack(_ labels: [String], in alert: AlertState, width: Int) -> (rows: [Row], focusRow: Int) {
        let wrapped = labels.map { $0.wrapped(to: width - 6) }
        let rows = wrapped.enumerated().flatMap { index, lines in
            lines.map { line in
                let span = button(line.filled(to: width - 6), at: index, in: alert)
                return Row(span.text, style: span.style)
            }
        }
        return (rows, wrapped.prefix(max(0, alert.focus)).joined().count)
    }

    private func frame(_ content: [Row], width: Int) -> [String] {
        let marks = Array(usesUnicode ? "┌┐└┘─│" : "++++-|").map(String.init)
        let rule = String(repeating: marks[4], count: width + 2)
        let toBorder = margin.map { "\u{1B}[\($0 + width + 4)G" } ?? ""
        let body = content.map { row in
            let text = row.spans.map { usesStyles ? $0.text.styled($0.style) : $0.text }
            let isPlain = row.spans.allSatisfy { $0.text.utf8.count == $0.text.count }
            return marks[5] + " " + text.joined() + "".filled(to: width - row.width + 1) + (isPlain ? "" : toBorder)
                + marks[5]
        }
        return [marks[0] + rule + marks[1]] + body + [marks[2] + rule + marks[3]]
    }
}
