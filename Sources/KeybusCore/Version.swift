/// The release. The package and the manual page take it from `keybus --version`.
package let keybusVersion: String = "0.4.0"
