private import Glibc

extension String {
    /// Matches as udev does: each pattern is a list of globs, and blanks at the end of the value don't count.
    func fits(_ patterns: [String]) -> Bool {
        let bare = String(reversed().drop(while: \.isWhitespace).reversed())
        return patterns.flatMap { $0.split(separator: "|", omittingEmptySubsequences: false) }.contains { pattern in
            [bare, self].contains { (value: String) in fnmatch(String(pattern), value, 0) == 0 }
        }
    }
}
