/// What is known of where a device's line began. After keys have been missed, the next key may be the start of a code or
/// its middle.
enum LineStart: Equatable {
    /// The line began right behind the end of the last one. Its end delivers it.
    case whole
    /// Keys may have been missed, and none has come since. A key after more than this much silence leads to `onTrial`, and
    /// one that comes sooner to `skipping`.
    case behindHole(at: Microseconds, needsSilence: Microseconds, LineDoubt)
    /// The line began after such a silence. It counts if the silence was over twice the line's own span from key to key.
    /// Otherwise a slow device may only have been between two keys, and the hole's drop stands for this line too.
    case onTrial(silence: Microseconds, LineDoubt, wasReported: Bool)
    /// The keys up to the next end are the rest of a line that has been dropped.
    case skipping(LineDoubt)
    /// A silence has broken that rest. What follows the silence counts only if it has the prefix or fits a form.
    case unproven(LineDoubt)
}
