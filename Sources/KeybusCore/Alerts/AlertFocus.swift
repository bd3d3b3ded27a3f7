/// Which button of an alert has the focus.
struct AlertFocus {
    private(set) var index: Int
    private let buttonCount: Int
    /// The devices whose typing keys have moved the focus, and where it stood before the first did.
    private var secretMoves: (devices: [DeviceInfo], index: Int)?
    /// The latest run of moves, where the focus stood before it, and until when a scan would show it to be a scanner's.
    private var run: (device: UInt32, index: Int, until: Microseconds)?

    init(_ request: AlertRequest) {
        index = request.focus
        buttonCount = request.buttons.count
    }

    mutating func move(by press: AlertPress) {
        let event = press.event
        if event.keyClass != .command, secretMoves?.devices.contains(where: { $0 === press.device }) != true {
            secretMoves = ((secretMoves?.devices ?? []) + [press.device], secretMoves?.index ?? index)
        }
        run = (event.device, indexBeforeRun(reaching: event) ?? index, event.time + KeyTrail.machineGap)
        index = (index + press.focusStep + buttonCount) % buttonCount
    }

    /// A scan is known only some keys after its start. By then its leading Tab has moved the focus, and so have its
    /// first digits if they come from the keypad.
    mutating func undoMoves(ifScanBeginsWith press: AlertPress) {
        guard press.event.isCharacter, let earlier = indexBeforeRun(reaching: press.event) else { return }
        if press.isScanned {
            index = earlier
            run = nil
        } else {
            run?.until = press.event.time + KeyTrail.machineGap
        }
    }

    /// Once a key that a watcher may not see has moved the focus, the watcher's focus stays put. A later move would
    /// give the hidden ones away.
    func index(forOneWho seesTyping: (DeviceInfo) -> Bool) -> Int {
        guard let secretMoves, !secretMoves.devices.allSatisfy(seesTyping) else { return index }
        return secretMoves.index
    }

    private func indexBeforeRun(reaching event: Event) -> Int? {
        guard let run, run.device == event.device, event.time <= run.until else { return nil }
        return run.index
    }
}
