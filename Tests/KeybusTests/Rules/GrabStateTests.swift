import Glibc
import KeybusCore
import Testing

/// The way of one device into a grab and out of it, on a model of the device.
@Suite struct GrabStateTests {
    private final class Model: Grabbable {
        var hasKeysDown = false
        var isHeldByAnother = false
        /// A key goes down in the moment between the question and the grab.
        var isRacing = false
        var isGrabbed = false
        var hasBlocked = false

        func tryToGrab() -> Int32? {
            guard !isHeldByAnother else { return EBUSY }
            #expect(!isGrabbed, "grabbed twice")
            isGrabbed = true
            hasKeysDown = hasKeysDown || isRacing
            isRacing = false
            return nil
        }

        func releaseKeys() { hasKeysDown = false }
        func ungrabInBackground() { isGrabbed = false }

        func ungrab() {
            isGrabbed = false
            hasBlocked = true
        }
    }

    @Test(arguments: [false, true]) func onlyAnAlertWaitsForTheEndOfItsGrab(isOfAlert: Bool) {
        let device = Model()
        var (grab, situation) = (Grab.released, Grab.Situation(isWanted: true))
        situation.isOfAlert = isOfAlert
        grab.advance(situation, of: device, at: 0)
        situation.isWanted = false
        grab.advance(situation, of: device, at: 0)
        #expect(!device.isGrabbed && device.hasBlocked == isOfAlert)
    }

    /// Each word changes one thing, and gives `G` if the device is grabbed after it.
    @Test(arguments: [
        ("want drop", "G-"), ("+key want -key", "--G"), ("+key want @4 @5", "---G"), ("race want -key", "--G"),
        ("behind want level", "--G"), ("other want free", "--G"), ("+key want drop -key", "----"),
        ("want +esc drop -esc", "GGG-"), ("want +esc drop @4 @5", "GGGG-"), ("want +esc drop want @9", "GGGGG"),
        ("urgent +key want", "--G"), ("urgent race want", "--G"), ("urgent other want free", "---G"),
        ("want +key drop", "GG-"), ("other want +key free @9 -key", "-----G"),
    ])
    func aGrabLeavesNoKeyStuck(script: String, expected: String) {
        let device = Model()
        var (grab, situation, now) = (Grab.released, Grab.Situation(isWanted: false), Microseconds(0))
        let story = script.split(separator: " ").map { word in
            switch word {
            case "want", "drop": situation.isWanted = word == "want"
            case "+key", "-key": device.hasKeysDown = word == "+key"
            case "+esc", "-esc": situation.holdsAnswerKey = word == "+esc"
            case "behind", "level": situation.isBehind = word == "behind"
            case "other", "free": device.isHeldByAnother = word == "other"
            case "urgent": situation.isUrgent = true
            case "race": device.isRacing = true
            default: now = Microseconds(text: word.dropFirst()) ?? now
            }
            grab.advance(situation, of: device, at: now)
            #expect(grab.isInPlace == device.isGrabbed)
            return device.isGrabbed ? "G" : "-"
        }
        #expect(story.joined() == expected)
    }
}
