import Testing

@Suite struct PythonTests {
    /// The tests run on the package as a user gets it, from a wheel. That is also what lets pytest find the fixture.
    @Test func thePackageAndTheStockTerminalsPassTheirTests() throws {
        let scratch = Scratch()
        try shell(
            """
            cd \(scratch.path); cp -rL \(Project.root)/python source; mkdir bin; ln -s "$KEYBUS" bin/keybus
            \(Project.python) -m pip install --quiet --no-index --no-build-isolation --no-compile --target site ./source
            [ -e site/keybus/py.typed ]
            PATH=$PWD/bin:$PATH PYTHONPATH=$PWD/site KEYBUS_WEB=\(Project.built("keybus-web")) \\
                \(Project.python) -B -m pytest -q -W error -p no:cacheprovider \\
                \(Project.root)/python/tests \(Project.root)/examples/stock-python \(Project.root)/Tests/Browser/test_stock_page.py
            """)
    }
}
