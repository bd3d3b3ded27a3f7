import Foundation
import KeybusAPI
import KeybusCore
import Testing

/// What is written by hand about the methods, against the methods' own files.
@Suite struct InterfaceTests {
    private let methods = Interface.service.methods
    private let declarations = text(of: Project.root + "/Sources/KeybusWeb/Site/keybus.d.ts")

    /// The members of one of the module's types, with those of the types that it extends.
    private func members(of type: String) throws -> Set<String> {
        let pattern = try Regex<(Substring, Substring?, Substring)>(
            #"(?s)interface \#(type)(?: extends (\w+))? \{(.*?)\}\n"#)
        let match = try #require(declarations.firstMatch(of: pattern), "keybus.d.ts lacks \(type)")
        let body = match.2.replacing(/\/\*\*.*?\*\//, with: "").replacing(/\(.*?\)/, with: "")
        return Set(body.matches(of: /(\w+)\??:/).map { String($0.1) }).union(
            try match.1.map { try members(of: String($0)) } ?? [])
    }

    /// The first word of each row in the tables under that heading.
    private func rows(under heading: String, in page: String) throws -> [[String]] {
        let sections = text(of: Project.root + "/docs/" + page).components(separatedBy: "\n#")
        let section = try #require(
            sections.first { $0.prefix { $0 != "\n" }.hasSuffix(heading) }, "\(page) lacks \(heading)")
        return section.split(separator: "\n").filter { $0.hasPrefix("| `") }.map { row in
            row.split(separator: "|").map { $0.trimmed.replacing("`", with: "") }
        }
    }

    @Test func theModulesTypesHaveEveryFieldAndEveryOption() throws {
        for type in Interface.service.types where type.cases.isEmpty {
            #expect(try members(of: type.name).subtracting(["cursor"]) == Set(type.fields.map(\.name)), "\(type.name)")
        }
        #expect(try members(of: "Status") == Set(GetStatus.replies.map(\.name)))
        let options: [(String, any Method.Type)] = [
            ("EventOptions", Subscribe.self), ("ChordOptions", WatchChords.self), ("LineOptions", WatchLines.self),
            ("AlertOptions", PresentAlert.self),
        ]
        for (type, method) in options {
            let declared = try members(of: type)
            // The module takes the first parameter as an argument, and has a handler in place of `notices`.
            let own = declared.filter { $0.hasPrefix("on") || $0 == "resume" }
            #expect(
                declared.subtracting(own)
                    == Set(method.inputs.map(\.name)).subtracting(["chords", "title", "notices"]), "\(type)")
            #expect(own.isSubset(of: try rows(under: "Options", in: "browser.md").map { $0[0] }), "\(type)")
        }
    }

    @Test func theManualHasEveryMethodWithItsOptionsAndTheirTypes() throws {
        for method in methods {
            let rows = try rows(under: " " + method.name, in: "varlink.md")
            #expect(
                rows.map { "\($0[0]): \($0[1])" } == method.inputs.map { "\($0.name): \($0.type)" }, "\(method.name)")
            #expect(rows.allSatisfy { $0.count == 4 && !$0.contains("") }, "\(method.name)")
        }
        let tools = try rows(under: "io.keybus.Tools", in: "varlink.md").map { $0[0] }
        #expect(tools == Interface.tools.methods.map { "\($0.name)(\($0.inputs.map(\.name).joined(separator: ", ")))" })
        let features = text(of: Project.root + "/docs/interfaces.md")
        #expect(methods.map { $0.name }.filter { !features.contains("| `\($0)`") } == [])
    }

    @Test func dbusAndItsPageHaveEveryMethod() throws {
        let page = text(of: Project.root + "/docs/dbus.md")
        for method in methods {
            // The released ListDevices takes no options on D-Bus, so FindDevices has them.
            let forms = method.busForms + (method.name == ListDevices.name ? FindDevices.busForms : [])
            let takesAll = forms.contains { form in
                form.inputs.contains { $0.value == "a{sv}" } || form.inputs.map(\.key) == method.inputs.map(\.name)
            }
            #expect(takesAll && forms.allSatisfy { page.contains("`\($0.name)(") }, "\(method.name)")
        }
    }
}
