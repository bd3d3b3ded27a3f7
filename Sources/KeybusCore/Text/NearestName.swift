/// The candidate that the word is most likely a misspelling of.
package func nearest(to word: String, among candidates: [String]) -> String? {
    let typed = Array(word.utf8)
    guard (1...40).contains(typed.count) else { return nil }
    let tolerance = max(1, (typed.count + 1) / 3)
    let letters = letterSet(of: word)
    // One edit adds one letter and removes one at most, which rules most candidates out at little cost.
    let close = candidates.filter { candidate in
        guard abs(candidate.utf8.count - typed.count) <= tolerance else { return false }
        let own = letterSet(of: candidate)
        return max((own & ~letters).nonzeroBitCount, (letters & ~own).nonzeroBitCount) <= tolerance
    }
    let best = close.map { (name: $0, distance: editDistance(typed, Array($0.utf8))) }
        .min { ($0.distance, abs($0.name.count - typed.count)) < ($1.distance, abs($1.name.count - typed.count)) }
    return best.flatMap { $0.distance <= tolerance ? $0.name : nil }
}

/// The device's name that a pattern was most likely meant for: one that it is a part of, or a misspelling of, in any case.
package func nearestName(to pattern: String, among names: [String]) -> String? {
    let typed = Array(pattern.lowercased().utf8.filter { $0 != 0x2A }.prefix(80))
    let scored = names.map { name in
        let bytes = Array(name.lowercased().utf8.prefix(128))
        let distances = (0...max(0, bytes.count - typed.count)).map {
            editDistance(typed, Array(bytes[$0...].prefix(typed.count)))
        }
        return (name: name, distance: min(distances.min() ?? .max, editDistance(typed, bytes)))
    }
    return scored.min { $0.distance < $1.distance }.flatMap { $0.distance <= typed.count / 3 ? $0.name : nil }
}

/// A bit for each byte of the word. Some bytes share a bit.
private func letterSet(of word: String) -> UInt64 { word.utf8.reduce(0) { $0 | (1 &<< UInt64($1)) } }

/// Counts insertions, deletions, changes and swaps of neighbours.
private func editDistance(_ left: [UInt8], _ right: [UInt8]) -> Int {
    let width = right.count + 1
    var costs = [Int](repeating: 0, count: (left.count + 1) * width)
    for j in 0..<width { costs[j] = j }
    for (i, byte) in left.enumerated() {
        let (above, row) = (i * width, (i + 1) * width)
        costs[row] = i + 1
        for (j, other) in right.enumerated() {
            var cost = min(costs[above + j + 1] + 1, costs[row + j] + 1, costs[above + j] + (byte == other ? 0 : 1))
            let isSwap = i > 0 && j > 0 && byte == right[j - 1] && other == left[i - 1]
            if isSwap { cost = min(cost, costs[above - width + j - 1] + 1) }
            costs[row + j + 1] = cost
        }
    }
    return costs[costs.count - 1]
}
