private import CKeybusLinux
import Glibc
import KeybusCore

/// Memory behind a descriptor, which lasts for as long as any process holds that. It has no name in any file system.
package struct SharedMemory: ~Copyable {
    package let descriptor: Descriptor

    /// Makes that many bytes of zeros. Only the pages that are used take memory.
    package init(size: Int, name: String) throws(SystemFailure) {
        let made = try Descriptor { memfd_create(name, memfd_close_on_exec) }
        try checked { ftruncate(made.number, size) }
        descriptor = made
    }

    package init(_ descriptor: consuming Descriptor) { self.descriptor = descriptor }

    /// Maps all of it, until the ticket is released. Nil unless it has that size.
    package func map(size: Int) -> (words: UnsafeMutableBufferPointer<UInt64>, ticket: Ticket)? {
        var status = stat()
        guard fstat(descriptor.number, &status) == 0, status.st_size == size else { return nil }
        let start = mmap(nil, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor.number, 0)
        guard let start, start != MAP_FAILED else { return nil }
        let words = UnsafeMutableBufferPointer(
            start: start.bindMemory(to: UInt64.self, capacity: size / 8), count: size / 8)
        return (words, Ticket { munmap(start, size) })
    }
}
