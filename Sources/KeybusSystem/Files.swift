import Glibc
import KeybusCore

/// Small files and folders: settings, sysfs and /proc.
package enum Files {
    /// The first MiB of the file.
    package static func bytes(at path: String) -> [UInt8]? {
        guard let file = try? Descriptor(opening: path, O_RDONLY | O_NONBLOCK) else { return nil }
        let buffer = ByteBuffer(capacity: 4096)
        while buffer.count < 1 << 20, let count = try? file.read(into: buffer, atMost: 2048), count > 0 {}
        return withExtendedLifetime(buffer) { Array(buffer.bytes) }
    }

    /// The start of the file, without the last newline.
    package static func text(at path: String) -> String? {
        bytes(at: path).map { String(decoding: $0.dropLast($0.last == 0x0A ? 1 : 0), as: UTF8.self) }
    }

    /// A file that people write by hand.
    package static func settings(at path: String) throws(KeybusError) -> SettingsText {
        let buffer = ByteBuffer(capacity: 4096)
        try attempting("read \(path)", code: .invalidArgument, next: "Give the path of a file that may be read.") {
            () throws(SystemFailure) in
            let file = try Descriptor(opening: path, O_RDONLY)
            while buffer.count <= Limit.settings.value, try file.read(into: buffer, atMost: 1 << 16) > 0 {}
        }
        return try SettingsText(withExtendedLifetime(buffer) { Array(buffer.bytes) }, file: path)
    }

    package static func names(in folder: String) -> [String] {
        guard let stream = opendir(folder) else { return [] }
        defer { closedir(stream) }
        var names: [String] = []
        // An entry can be shorter than its type, so only the name's own bytes may be read.
        while let entry = readdir(stream), let offset = MemoryLayout<dirent>.offset(of: \.d_name) {
            names.append(String(cString: (UnsafeRawPointer(entry) + offset).assumingMemoryBound(to: CChar.self)))
        }
        return names.filter { $0 != "." && $0 != ".." }.sorted { ($0.count, $0) < ($1.count, $1) }
    }

    package static func isFolder(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFDIR
    }

    /// The files in a folder that have one of these endings, in the order of their names. An editor's hidden files are left out.
    package static func paths(in folder: String, endingIn endings: [String]) throws(KeybusError) -> [String] {
        try attempting("read \(folder)", code: .invalidArgument, next: "Give a folder that may be read.") {
            () throws(SystemFailure) in _ = try Descriptor(opening: folder, O_RDONLY | O_DIRECTORY)
        }
        let found = names(in: folder).filter { !$0.hasPrefix(".") && endings.contains(where: $0.hasSuffix) }
        return found.sorted().map { folder + (folder.hasSuffix("/") ? "" : "/") + $0 }.filter { !isFolder($0) }
    }

    /// True also where a folder on the way may not be searched.
    package static func mayExist(_ path: String) -> Bool { access(path, F_OK) == 0 || errno == EACCES }

    /// Changes whenever the file or the folder does.
    package struct Stamp: Equatable {
        fileprivate let inode: UInt64
        fileprivate let size: Int64
        fileprivate let seconds: Int
        fileprivate let nanoseconds: Int
    }

    package static func stamp(of path: String) -> Stamp? {
        var status = stat()
        guard stat(path, &status) == 0 else { return nil }
        return Stamp(
            inode: UInt64(status.st_ino), size: Int64(status.st_size), seconds: status.st_ctim.tv_sec,
            nanoseconds: status.st_ctim.tv_nsec)
    }

    /// Tells a file from a later one at the same path.
    package static func inode(of path: String) -> UInt64? {
        var status = stat()
        return stat(path, &status) == 0 ? UInt64(status.st_ino) : nil
    }
}
