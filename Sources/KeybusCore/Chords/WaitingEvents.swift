/// The events that wait in the debouncers of one stream. Hundreds of watches may hold back one event, which is kept once.
package final class WaitingEvents {
    struct Place {
        fileprivate let index: Int32
    }

    private var slots: [(event: Event, holders: Int32)] = []
    private var freePlaces: [Place] = []
    private var latest: Place?

    package init() {}

    func reserveRoom() {
        slots.reserveCapacity(16)
        freePlaces.reserveCapacity(16)
    }

    subscript(place: Place) -> Event { slots[Int(place.index)].event }

    /// Keeps the event until each who holds it has let it go. The watches get an event one after another, so only the
    /// latest can be the same.
    func hold(_ event: Event) -> Place {
        if let latest, self[latest] == event {
            slots[Int(latest.index)].holders += 1
            return latest
        }
        let place = freePlaces.popLast() ?? Place(index: Int32(slots.count))
        if place.index == slots.count { slots.append((event, 1)) } else { slots[Int(place.index)] = (event, 1) }
        latest = place
        return place
    }

    func letGo(_ place: Place) {
        slots[Int(place.index)].holders -= 1
        guard slots[Int(place.index)].holders == 0 else { return }
        freePlaces.append(place)
        if latest?.index == place.index { latest = nil }
    }
}
