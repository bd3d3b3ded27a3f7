/// First in, first out. Unlike a slice of an array, it lets go of what it has given out.
package struct Queue<Element> {
    private var incoming: [Element] = []
    /// In reverse, so that taking the oldest costs nothing.
    private var outgoing: [Element] = []

    package init() {}

    package var isEmpty: Bool { incoming.isEmpty && outgoing.isEmpty }

    package mutating func append(_ element: Element) { incoming.append(element) }

    package mutating func popFirst() -> Element? {
        if outgoing.isEmpty {
            swap(&incoming, &outgoing)
            outgoing.reverse()
        }
        return outgoing.popLast()
    }
}

extension Queue: Sendable where Element: Sendable {}
