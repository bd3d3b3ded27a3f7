import CKeybusXkbCommon
import Glibc
import KeybusCore
import KeybusSystem

/// A compiled layout.
package final class Keymap {
    /// Every Latin locale's table includes this one. Asking by locale would read the user's own `~/.XCompose` instead.
    private static var composeFile: String { "/usr/share/X11/locale/en_US.UTF-8/Compose" }

    package let layout: Layout
    package let classes: KeyClasses
    /// Why this is not the layout that the system asks for, if it is not.
    package private(set) var warning: String?
    let handle: OpaquePointer
    /// Nil if no key of the layout can start a sequence. The table is large, and many layouts can do without.
    let compose: OpaquePointer?
    let survey: KeymapSurvey
    private var dedicated: Keymap?

    package init(_ layout: Layout) throws(KeybusError) {
        guard let context = xkb_context_new(XKB_CONTEXT_NO_ENVIRONMENT_NAMES) else {
            throw KeybusError(
                .unknownLayout,
                "The layout '\(layout)' is missing, and so are all others. Run 'sudo apt install xkb-data'.")
        }
        defer { xkb_context_unref(context) }
        // libxkbcommon's own log is turned down, since our errors say the same more plainly.
        xkb_context_set_log_level(context, XKB_LOG_LEVEL_CRITICAL)
        if layout.origin == nil { try Self.check(options: layout.options, in: context) }
        let handle = try Self.compile(layout, in: context)
        let survey = KeymapSurvey(handle)
        compose = survey.mayStartSequences ? Self.loadComposeTable(in: context) : nil
        guard compose != nil || !survey.hasDeadKeys else {
            xkb_keymap_unref(handle)
            throw KeybusError(
                .unknownLayout,
                "The layout '\(layout)' has dead keys, and their table is missing. Run 'sudo apt install libx11-data'.")
        }
        self.layout = layout
        self.handle = handle
        self.survey = survey
        classes = KeyClasses(printing: survey.printing, role: survey.steadyRole)
    }

    deinit {
        xkb_compose_table_unref(compose)
        xkb_keymap_unref(handle)
    }

    /// The system's layout, changed as asked. If the system's own can't be had, that gives `us` and a warning.
    /// - Parameter current: Is given back if it is that layout, since no device is read while one is compiled.
    package static func system(reusing current: Keymap? = nil, _ change: (inout Layout) -> Void = { _ in })
        throws(KeybusError) -> Keymap
    {
        var (keymap, warning) = (Keymap?.none, String?.none)
        do { keymap = try compiled(SystemLayout.read(), reusing: current) } catch {
            warning = error.description + " Until then the layout is us. 'sudo systemctl reload keybus' reads it again."
        }
        var layout = keymap?.layout ?? .us
        change(&layout)
        let result = try compiled(layout, reusing: keymap?.layout == layout ? keymap : current)
        result.warning = warning
        return result
    }

    package static func compiled(_ layout: Layout, reusing current: Keymap?) throws(KeybusError) -> Keymap {
        if let current, current.layout == layout { current } else { try Keymap(layout) }
    }

    /// The first Latin layout alone, else `us`. A scanner knows nothing of the switches and options of people's keyboards.
    package func forDedicatedDevices() throws(KeybusError) -> Keymap {
        let plain = survey.latinLayout.map(layout.single) ?? .us
        guard plain != layout else { return self }
        let keymap = if let dedicated { dedicated } else { try Keymap(plain) }
        dedicated = keymap
        return keymap
    }

    package var modifierKeys: KeySet { survey.modifiers }
    package var lockLEDs: Modifiers { survey.lockLEDs }

    package func possibleRole(of key: KeyCode) -> Modifiers { survey.possibleRole(of: key) }

    package func flags(ofHeld key: KeyCode) -> Modifiers {
        key.physicalFlag.union(survey.steadyRole(of: key).intersection(.chord))
    }

    private static func compile(_ layout: Layout, in context: OpaquePointer) throws(KeybusError) -> OpaquePointer {
        let strings = ["evdev", layout.model, layout.name, layout.variant, layout.options].map { (name: String) in
            strdup(name)
        }
        defer { for string in strings { free(string) } }
        var names = xkb_rule_names(
            rules: strings[0], model: strings[1], layout: strings[2], variant: strings[3], options: strings[4])
        guard let handle = xkb_keymap_new_from_names(context, &names, XKB_KEYMAP_COMPILE_NO_FLAGS) else {
            throw KeybusError(
                .unknownLayout,
                "The layout '\(layout)'\(layout.origin.map { " from \($0)" } ?? "") is missing. "
                    + "Choose one that 'localectl list-x11-keymap-layouts' shows, or run 'sudo apt install xkb-data'.")
        }
        return handle
    }

    /// libxkbcommon passes over an option that its rules don't name.
    private static func check(options: String, in context: OpaquePointer) throws(KeybusError) {
        guard !options.isEmpty else { return }
        let rules = (0..<xkb_context_num_include_paths(context)).compactMap { index in
            xkb_context_include_path_get(context, index).flatMap {
                Files.text(at: String(cString: $0) + "/rules/evdev")
            }
        }
        let known = rules.flatMap { $0.utf8.split { $0 <= 0x20 } }
        for option in options.split(separator: ",").map(\.trimmed)
        where !option.isEmpty && !(option.contains(":") && known.contains { $0.elementsEqual(option.utf8) }) {
            throw KeybusError(
                .unknownLayout, "The option '\(option)' is unknown. Choose from 'localectl list-x11-keymap-options'.")
        }
    }

    private static func loadComposeTable(in context: OpaquePointer) -> OpaquePointer? {
        guard let file = fopen(composeFile, "re") else { return nil }
        defer { fclose(file) }
        return xkb_compose_table_new_from_file(
            context, file, "en_US.UTF-8", XKB_COMPOSE_FORMAT_TEXT_V1, XKB_COMPOSE_COMPILE_NO_FLAGS)
    }
}

extension KeyCode {
    var xkbCode: xkb_keycode_t { xkb_keycode_t(rawValue) + 8 }
}

extension Modifiers {
    /// XKB's eight real modifiers have fixed bits: Shift, Lock, Control, and Mod1 to Mod5.
    private static let xkbOrder: [Modifiers] = [.shift, .capsLock, .control, .alt, .numLock, [], .meta, .altGr]

    init(xkbMask: xkb_mod_mask_t) {
        self = []
        for bit in 0..<8 where xkbMask >> bit & 1 != 0 { formUnion(Self.xkbOrder[bit]) }
    }

    /// The bit of one flag.
    var xkbMask: xkb_mod_mask_t { Self.xkbOrder.firstIndex(of: self).map { 1 << $0 } ?? 0 }
}
