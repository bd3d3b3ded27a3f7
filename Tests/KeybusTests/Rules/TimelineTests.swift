import KeybusCore
import Testing

@Suite struct TimelineTests {
    @Test func timersFireInOrderOfTimeAndThenOfSetting() {
        let timeline = Timeline { 0 }
        var fired = ""
        var timers = "abcdefg".map { name in Optional(timeline.timer { fired.append(name) }) }
        for (timer, deadline) in zip(timers, [5, 1, 5, 3, 9, 2, 4] as [Microseconds]) { timer?.deadline = deadline }
        timers[1]?.deadline = 5
        timers[3]?.deadline = nil
        timers[5] = nil
        #expect(timeline.nextDeadline == 4)
        while timeline.fireNext(dueBy: 8) {}
        #expect((fired, timeline.nextDeadline) == ("gacb", 9))
        timers = []
        #expect(timeline.nextDeadline == nil)
    }
}

@Suite struct WorkBudgetTests {
    @Test func workThatNeverEndsGetsAQuarterOfTheTime() {
        var (budget, now, worked) = (WorkBudget(), Microseconds.second, Microseconds(0))
        while now < 11 * .second {
            now = max(now, budget.nextStart)
            budget.charge(from: now, to: now + 200)
            now += 200
            worked += 200
        }
        #expect((2500...2550).contains(worked / .millisecond))
    }

    @Test func aFewCallsAndASuspendDelayNobody() {
        var budget = WorkBudget()
        for start in stride(from: Microseconds.second, to: .second + 20_000, by: 200) {
            #expect(budget.nextStart <= start)
            budget.charge(from: start, to: start + 200)
        }
        budget.charge(from: 2 * .second, to: 900 * .second)
        #expect(budget.nextStart < 900 * .second)
    }
}
