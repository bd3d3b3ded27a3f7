// swift-tools-version: 6.2
import PackageDescription

let package = Package(
    name: "receipt",
    // Give the folder with keybus's Package.swift, or a git URL: .package(url: "…/keybus.git", branch: "main")
    dependencies: [.package(name: "keybus", path: "../..")],
    targets: [
        .executableTarget(
            name: "receipt",
            dependencies: [
                .product(name: "Keybus", package: "keybus"), .product(name: "KeybusFoundation", package: "keybus"),
            ],
            path: "Sources")
    ]
)
