// swift-tools-version: 6.2
import PackageDescription

let package = Package(
    name: "stock",
    dependencies: [.package(name: "keybus", path: "../..")],
    targets: [
        .executableTarget(name: "stock", dependencies: [.product(name: "Keybus", package: "keybus")], path: "Sources"),
        .testTarget(
            name: "StockTests", dependencies: ["stock", .product(name: "KeybusTesting", package: "keybus")],
            path: "Tests"),
    ]
)
