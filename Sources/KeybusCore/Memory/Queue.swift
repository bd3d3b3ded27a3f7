/// First in, first out. Unlike a slice of an array, it lets go of what it has given out.
package struct Queue<Element> {
    private var incoming: [Element] = []
    /// The oldest elements, in reverse, so that taking the oldest is a `popLast`.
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
