extension Array {
    /// Keeps the room that it has. Unlike `removeAll(keepingCapacity:)`, it gives no storage to an array that has none.
    mutating func empty() { if !isEmpty { removeAll(keepingCapacity: true) } }

    /// The first index whose element passes, in an array where all that fail come first.
    func partitionPoint(where passes: (Element) -> Bool) -> Int {
        var (low, high) = (0, count)
        while low < high {
            let middle = (low + high) / 2
            if passes(self[middle]) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
