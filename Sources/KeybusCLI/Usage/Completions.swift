import KeybusCore

/// Completion scripts, made from the command table.
enum Completions {
    private static var keyNames: String { KeyCode.shortNames.joined(separator: " ") }

    static var bash: String {
        func offer(_ completion: Option.Completion) -> String {
            switch completion {
            case .nothing: ":"
            case .file: "compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -f -- \"$word\")"
            case .key: "_keybus_keys \"$word\""
            case .words(let words):
                "mapfile -t COMPREPLY < <(compgen -W '\(words.joined(separator: " "))' -- \"$word\")"
            }
        }
        let cases = Command.all.map { command in
            let values = command.options.filter { $0.value != nil }.map {
                "      \($0.flag):*\($0.letter.map { " | -\($0):*" } ?? "")) \(offer($0.completion)) ;;\n"
            }
            let flags = offer(.words((command.options + [.help]).map(\.flag)))
            return "    \(command.name)) case $previous:$word in\n" + values.joined()
                + "      *:-*) \(flags) ;;\n      *) \(command.operands.map { offer($0.completion) } ?? flags) ;;\n    esac ;;\n"
        }
        return """
            # Completion of keybus for bash.
            _keybus_keys() {
              local key=${1##*+}
              mapfile -t COMPREPLY < <(compgen -P "${1%"$key"}" -W '\(keyNames)' -- "${key,,}")
            }

            _keybus() {
              local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
              COMPREPLY=()
              if ((COMP_CWORD == 1)); then
                \(offer(.words(Command.all.map(\.name) + ["--help", "--version"])))
                return
              fi
              case ${COMP_WORDS[1]} in
            \(cases.joined())  esac
            }
            complete -F _keybus keybus

            """
    }

    static var zsh: String {
        func action(_ completion: Option.Completion) -> String {
            switch completion {
            case .nothing: " "
            case .file: "_files"
            case .key: "_keybus_keys"
            case .words(let words): "(\(words.joined(separator: " ")))"
            }
        }
        func escaped(_ text: String) -> String { text.map { "[]:".contains($0) ? "\\\($0)" : String($0) }.joined() }
        func specs(of option: Option) -> [String] {
            let value = option.value.map { ":\($0):\(action(option.completion))" } ?? ""
            var names = [option.flag]
            if let letter = option.letter { names.append("-\(letter)") }
            return names.map { "\(option.repeats ? "*" : "")\($0)[\(escaped(option.help))]\(value)" }
        }
        let cases = Command.all.map { command in
            var all = (command.options + [.help]).flatMap(specs)
            if let operands = command.operands { all.append("*:argument:\(action(operands.completion))") }
            let lines = all.map { "    \(quoted($0))" }.joined(separator: " \\\n")
            return "  \(command.name)) _arguments \\\n\(lines) ;;\n"
        }
        return """
            #compdef keybus
            _keybus_keys() {
              compset -P '*+'
              compadd -M 'm:{A-Z}={a-z}' -- \(keyNames)
            }

            if ((CURRENT == 2)); then
              local -a commands=(\(Command.all.map { quoted("\($0.name):\($0.summary)") }.joined(separator: " ")))
              _describe command commands
              return
            fi
            shift words
            ((CURRENT--))
            case $words[1] in
            \(cases.joined())esac

            """
    }

    static var fish: String {
        func offer(_ completion: Option.Completion) -> String {
            switch completion {
            case .nothing: "-f"
            case .file: "-F"
            case .key: "-f -a '(__keybus_keys)'"
            case .words(let words): "-f -a '\(words.joined(separator: " "))'"
            }
        }
        var lines = [
            "# Completion of keybus for fish.", "function __keybus_keys",
            "    set -l modifiers (string replace -r '[^+]*$' '' -- (commandline -ct))",
            "    for key in \(keyNames)", "        echo \"$modifiers$key\"", "    end", "end", "complete -c keybus -f",
        ]
        for command in Command.all {
            let prefix = "complete -c keybus -n '__fish_seen_subcommand_from \(command.name)'"
            lines.append("complete -c keybus -n __fish_use_subcommand -a \(command.name) -d \(quoted(command.summary))")
            lines += (command.options + [.help]).map {
                "\(prefix) -l \($0.name)\($0.letter.map { " -s \($0)" } ?? "")\($0.value == nil ? "" : " -r " + offer($0.completion)) -d \(quoted($0.help))"
            }
            if let operands = command.operands { lines.append("\(prefix) \(offer(operands.completion))") }
        }
        return lines.map { $0 + "\n" }.joined()
    }

    private static func quoted(_ text: String) -> String {
        "'" + text.map { $0 == "'" ? "'\\''" : String($0) }.joined() + "'"
    }
}
