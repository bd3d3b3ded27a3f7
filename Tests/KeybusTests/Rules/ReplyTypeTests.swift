import KeybusAPI
import KeybusCore
import Testing

@Suite struct ReplyTypeTests {
    private static let identity = #""name":"n","path":"p","bus":1,"vendor":2,"product":3,"phys":"h","uniq":"u""#
    private static let device = #"{"id":4,\#(identity),"dedicated":true,"keyboard":false,"group":"g","layout":"de"}"#

    private func expectRoundTrip<Value: JSONValue>(_ type: Value.Type, _ text: String) throws {
        let json = try JSON(text: text)
        #expect(Value(json: json)?.json.text == text)
        #expect(Value(json: json.adding(["later": 1]))?.json.text == text, "A field of a later version is skipped.")
        #expect(Value(json: .object(Array(try #require(json.members).dropFirst()))) == nil, "The first is required.")
    }

    @Test func everyFieldIsReadAsItIsWritten() throws {
        try expectRoundTrip(DeviceInfo.self, Self.device)
        try expectRoundTrip(
            AlertState.self,
            #"{"id":1,"title":"t","message":"m","buttons":["a","b"],"cancel":0,"focus":1,"top":false,"grabbed":false,"#
                + #""remaining":1.5,"arm":0.25,"devices":["Pedal*"],"#
                + #""keys":{"n":0,"y":1},"field":"text","length":0,"text":"","max":4,"digits":true,"#
                + #""destructive":[1],"answerer":0,"answerable":false}"#)
        try expectRoundTrip(AlertState.self, #"{"id":1,"title":"t","buttons":[],"cancel":-1,"focus":0,"top":true}"#)
        try expectRoundTrip(AlertAnswer.self, #"{"index":1,"button":"b","reason":"later","text":"","by":0}"#)
        try expectRoundTrip(
            Fired.self, #"{"chord":"a","time":1,"device":2,"synthetic":true,"initial":true,"wildcard":true}"#)
        try expectRoundTrip(
            ScannedLine.self,
            #"{"time":1,"device":4,"text":"t","info":\#(Self.device),"warning":"w","symbology":"]E0"}"#)
        try expectRoundTrip(
            LineDrop.self, #"{"reason":"r","advice":"a","time":1,"device":0,"code":"later","key":"f8"}"#)
        try expectRoundTrip(Obstacle.self, #"{"code":"no_device","chord":0,"message":"m"}"#)
        try expectRoundTrip(
            NodeReport.self, #"{\#(Self.identity),"reason":"no_keys","advice":"a","controls":true}"#)
    }

    @Test func anEventOfALaterKindIsSkipped() throws {
        #expect(try Event.decode(JSON(text: #"{"kind":"later","time":1}"#)) == nil)
        #expect(try Event.decode(JSON(text: #"{"kind":"ready","time":1}"#))?.event == Event(.ready, time: 1))
    }
}
