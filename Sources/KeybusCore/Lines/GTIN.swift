/// The numbers on retail goods: EAN-8, UPC-A, UPC-E, EAN-13 and GTIN-14. The last digit checks the others.
enum GTIN {
    static func isNamed(by form: String) -> Bool { form.utf8.elementsEqual("gtin".utf8) { $0 | 0x20 == $1 } }

    static func isValid(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
        guard text.count == 8 || (12...14).contains(text.count), text.allSatisfy({ (0x30...0x39).contains($0) }) else {
            return false
        }
        func digit(_ index: Int) -> Int { Int(text[index]) - 0x30 }
        return hasRightCheckDigit(count: text.count, digit) || (text.count == 8 && isUPCE(digit))
    }

    /// From the right, the digits count once and three times in turn, and their sum is a multiple of ten.
    private static func hasRightCheckDigit(count: Int, _ digit: (Int) -> Int) -> Bool {
        (0..<count).reduce(0) { $0 + digit($1) * ((count - $1).isMultiple(of: 2) ? 3 : 1) }.isMultiple(of: 10)
    }

    /// UPC-E is a UPC-A with its zeros left out, and has the check digit of that longer number.
    private static func isUPCE(_ digit: (Int) -> Int) -> Bool {
        // The seventh digit says where the zeros were. Each entry is a place in the short number, or -1 for a zero.
        let places: InlineArray<12, Int> =
            switch digit(6) {
            case 0...2: [0, 1, 2, 6, -1, -1, -1, -1, 3, 4, 5, 7]
            case 3: [0, 1, 2, 3, -1, -1, -1, -1, -1, 4, 5, 7]
            case 4: [0, 1, 2, 3, 4, -1, -1, -1, -1, -1, 5, 7]
            default: [0, 1, 2, 3, 4, 5, -1, -1, -1, -1, 6, 7]
            }
        return digit(0) <= 1 && hasRightCheckDigit(count: 12) { places[$0] < 0 ? 0 : digit(places[$0]) }
    }
}
