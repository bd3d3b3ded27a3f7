import KeybusCore
import Testing

/// What a reader of lines gets of the keys that an alert has used.
@Suite struct AlertLineTests {
    @Test(arguments: ["", #""devices":["*"]"#])
    func theKeysThatAnsweredArePartOfNoLine(reader options: String) throws {
        let rig = try Rig()
        let (reader, question) = (try rig.lines(options), try rig.ask())
        try rig.type("tab @1.3 left @1.6 enter @1.9 4 0 1 6 enter")
        #expect((question.outcome, reader.scans) == ("enter 1", ["4016"]))
    }

    @Test func aScanThatBeginsWithTheAlertsOwnKeyIsWhole() throws {
        let rig = try Rig()
        let (reader, question) = (try rig.lines(), try rig.ask(#""keys":{"4":1}"#, as: .typist))
        try rig.type("4 0 1 6 enter @5 f1")
        #expect((question.outcome, reader.scans) == ("open", ["4016"]))
    }

    @Test(arguments: [1, 3]) func aScanThatAPromptTookWholeIsNoDrop(device: Int) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        func scan(_ keys: String) -> String {
            keys.split(separator: " ").map { "\(device):\($0)" }.joined(separator: " ")
        }
        let (reader, prompt) = (try rig.lines(), try rig.ask(#""field":"text","devices":["*"]"#, as: .typist))
        try rig.type(scan("4 0 1 6 enter"))
        try rig.type("@2 " + scan("5 6 7 8 enter"))
        #expect((prompt.answers.first?.text, reader.scans) == ("4016", ["5678"]))
    }
}
