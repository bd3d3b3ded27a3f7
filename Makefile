PREFIX ?= /usr/local
DESTDIR ?=
FUZZ_SECONDS ?= 120
CHAOS_SECONDS ?= 1200
NATIVE := $(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(shell uname -m)))
ARCH := $(NATIVE)

ifeq ($(ARCH),$(NATIVE))
OUTPUT := .build
SWIFT_BUILD := swift build
FOR_ARCH :=
LIBSTDCXX := clang -print-file-name=libstdc++.a
else ifeq ($(ARCH),arm64)
OUTPUT := .build/arm64
SWIFT_BUILD := scripts/arm64 build
FOR_ARCH := scripts/arm64 exec
LIBSTDCXX := find "$$(scripts/arm64-sdk)" -name libstdc++.a -print -quit
else
$(error ARCH must be $(NATIVE) or arm64)
endif

BINARY := $(OUTPUT)/release/keybus
BUILT := $(OUTPUT)/built
# Here and not in Package.swift, so that it never reaches a package that depends on this one.
STRICT := -Xswiftc -warnings-as-errors
# Link-time optimisation inlines across modules.
FAST := --experimental-lto-mode full
# The executables keep all of their objects on one thread, so reference counts need no atomic instructions.
FAST += -Xswiftc -assume-single-threaded
# Exporting no symbols and linking only the parts of libstdc++ that the runtime uses save 1.3 MB of resident memory.
ARCHIVES := $(OUTPUT)/archives
# Packed relocations save 0.5 MB more.
SMALL := -Xlinker --no-export-dynamic -Xlinker -L$(ARCHIVES) -Xlinker -z -Xlinker pack-relative-relocs
# The functions that a key runs lie side by side, and behind them all others that the service uses, which saves 2 MB.
# The linker passes over a name that is no longer there.
ORDER := bench/function-order.txt
ORDERED := -Xlinker --symbol-ordering-file=$(ORDER) -Xlinker --no-warn-symbol-ordering
# Debug information is slow to make, and the package strips it.
LEAN := -debug-info-format none
# Two builds can't run in one folder at once.
TESTS := --scratch-path .build/tests
SWIFT_TEST := swift test $(TESTS) --skip-build --no-parallel
HOST_TESTS := $(SWIFT_TEST) --skip 'KernelTests|DependentTests'
# CI has no time for these, so only `make test-kernel` runs them.
SLOW_KERNEL_TESTS := /Examples/|/RecordingTools/|theWatchdog|TheBusCanRestart|thePINLifts|WaitsForUdevd|thePushToTalkClient
SWIFT_CODE := Package.swift Sources Tests $(wildcard examples/*/Package.swift examples/*/Sources examples/*/Tests)
VENV := .build/venv/installed
# The examples under examples/python are older than the check.
TYPED_PYTHON := python/keybus $(filter-out examples/python/%,$(wildcard examples/*/*.py))
SCRIPTS = $(shell grep -rlE '^\#!/bin/(ba)?sh' .ci scripts packaging bench examples Tests --exclude-dir=.build --exclude='*.swift')

.PHONY: build demo demo-web test test-rules test-host test-kernel lint format fuzz soak bench install install-filter uninstall deb clean
.NOTPARALLEL:

# With link-time optimisation, Swift keeps a module's bitcode though a module that it imports has changed, and the
# executable then calls the wrong methods. So any change compiles all of them again.
build:
	@scripts/need build
	@[ -e $(BUILT) ] && [ -z "$$(find Package.swift Sources -newer $(BUILT))" ] || rm -f $(OUTPUT)/release/*.build/*.bc
	@mkdir -p $(ARCHIVES) && ln -sf "$$($(LIBSTDCXX))" $(ARCHIVES)/
	$(SWIFT_BUILD) -c release --product keybus --static-swift-stdlib $(STRICT) $(LEAN) $(FAST) $(SMALL) $(ORDERED)
	$(SWIFT_BUILD) -c release --product keybus-web --static-swift-stdlib $(STRICT) $(LEAN) $(FAST) $(SMALL) $(ORDERED)
	@touch $(BUILT)

# Unlike `build`, this needs no Swift while the executable is up to date, as under sudo.
# A plain `swift build -c release` replaces the executable, which then counts as out of date.
$(BUILT): Package.swift $(shell find Sources -type f) $(wildcard $(BINARY))
	@$(MAKE) --no-print-directory build

demo: build
	@scripts/demo $(BINARY)

demo-web: build
	@$(BINARY)-web --demo

# The guests leave a core to the host's tests, whose output is shown afterwards.
test: .build/tests-ready
	$(HOST_TESTS) >.build/host-tests.log 2>&1 & host=$$!; \
		GUEST_CPUS=1 scripts/kernel-tests plain && SKIP='$(SLOW_KERNEL_TESTS)' scripts/kernel-tests systemd; guests=$$?; \
		wait $$host; host=$$?; cat .build/host-tests.log; [ $$host = 0 ] && [ $$guests = 0 ]

# The rules alone, from a debug build: the quick loop.
test-rules:
	@scripts/need build
	KEYBUS_RULES_ONLY=1 swift test --scratch-path .build/rules --disable-xctest --skip FuzzTests $(STRICT) $(LEAN) $(if $(ONLY),--filter '$(ONLY)')

test-host: .build/tests-ready
	$(HOST_TESTS)

test-kernel: .build/tests-ready
	scripts/kernel-tests

# Not in CI, which takes a sample: every layout and variant, with every common option.
.PHONY: test-layouts
test-layouts: .build/tests-ready
	KEYBUS_ALL_LAYOUTS=1 $(SWIFT_TEST) --filter noKeymapLeaksTyping

# Not in CI, since these build the library once more, and dpkg is slow in the guest.
.PHONY: test-packaging
test-packaging: .build/tests-ready
	$(SWIFT_TEST) --filter DependentTests
	DEB_VERSION=2 DEB_FOLDER=.build/guest scripts/deb $(BINARY) keybus
	scripts/kernel-tests systemd PackagingKernelTests

# Not in CI, since sudo and apt are slow in the guest.
.PHONY: test-findings
test-findings: .build/tests-ready
	scripts/kernel-tests systemd FindingKernelTests

# CI has a short run of this.
.PHONY: chaos
chaos: .build/tests-ready
	scripts/in-guest --timeout $$(($(CHAOS_SECONDS) + 600)) -- Tests/Testbed/chaos.py --seconds $(CHAOS_SECONDS) $(if $(SEED),--seed $(SEED))

# Not in CI, since a guest that counts instructions is slow.
.PHONY: test-steady
test-steady: build
	scripts/in-guest --count --timeout 1800 -- Tests/Testbed/steady.py

# Not in CI, since each guide needs a machine that has never had keybus.
.PHONY: test-guides
test-guides: build
	@scripts/need guides
	scripts/guides-test $(GUIDES)

# Not in CI, since the desktops are slow in the guest.
.PHONY: test-desktops
test-desktops: build
	@scripts/need desktops
	scripts/desktops-test $(PARTS)

# Not in CI, since it builds the last release too.
.PHONY: test-upgrade
test-upgrade: build
	@scripts/need deb guest debian13
	scripts/upgrade-test $(BINARY)

# Not in CI, since Swift for arm64 comes from Debian's sid, which moves.
.PHONY: test-arm64
test-arm64: .build/tests-ready
	@$(MAKE) --no-print-directory build ARCH=arm64
	scripts/arm64 test .build/arm64/release/keybus

# Not in CI, since it downloads and boots a second system.
# With two emulated processors, that kernel can panic at boot as it patches its own code.
.PHONY: test-debian13
test-debian13: build
	@scripts/need deb guest debian13
	root=$$(scripts/debian13-root) && scripts/in-guest --cpus 1 --root "$$root" -- Tests/Testbed/debian13.py
	scripts/image-test

# The release build keeps only one core busy, so the tests are built beside it.
.PHONY: .build/tests-ready .build/tests-built
.build/tests-ready:
	@scripts/need build
	@$(MAKE) --no-print-directory build & release=$$!; \
		$(MAKE) --no-print-directory .build/tests-built; status=$$?; wait $$release && exit $$status

.build/tests-built: $(VENV)
	@scripts/need test deb browser
	for product in keybusPackageTests KeybusReleasedApplication KeybusSwiftReader; do \
		swift build $(TESTS) --product $$product --jobs 1 $(STRICT) $(LEAN) || exit; \
	done

$(VENV): Tests/requirements.txt
	@scripts/need python
	/usr/bin/python3 -m venv --system-site-packages .build/venv
	.build/venv/bin/pip install --quiet --requirement $<
	@touch $@

lint: $(VENV)
	@scripts/need lint
	swift format lint --strict --recursive --parallel $(SWIFT_CODE)
	@# Only the library may run Swift on a second thread. See FAST.
	! grep -rnE 'pthread_create|\b(async|await|Task)\b *[{(.]' Sources --include='*.swift' --exclude=SlowCall.swift \
		--exclude-dir=Keybus --exclude-dir=KeybusFoundation --exclude-dir=KeybusTesting
	shellcheck $(SCRIPTS)
	NODE_PATH=/usr/share/nodejs eslint --no-eslintrc --config Tests/Browser/eslint.json --format unix Sources/KeybusWeb/Site
	tsc --project Tests/Browser
	.build/venv/bin/ruff check --no-cache --quiet
	.build/venv/bin/mypy --strict --cache-dir .build/mypy $(TYPED_PYTHON)

.PHONY: docs
docs:
	@scripts/need build
	scripts/docc

format:
	swift format --in-place --recursive --parallel $(SWIFT_CODE)

fuzz:
	@scripts/need build
	scripts/fuzz $(FUZZ_SECONDS) $(TARGETS)

soak: build
	@scripts/need bench
	bench/run soak

bench: build
	@scripts/need bench
	bench/run

# Lists the functions that the service runs now. The next build links them in that order.
.PHONY: order
order: build
	@scripts/need bench
	bench/run order >$(ORDER).new
	mv $(ORDER).new $(ORDER)
	rm -f $(BUILT)

install: $(BUILT)
	DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' $(FOR_ARCH) scripts/install $(BINARY) keybus keybus-web

# Apart from `install`, since it widens the service's sandbox.
install-filter: install
	DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' $(FOR_ARCH) scripts/install $(BINARY) keybus-filter

uninstall:
	DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' scripts/install --remove keybus-filter keybus-web keybus

deb: build
	@scripts/need deb
	$(FOR_ARCH) scripts/deb $(BINARY)

clean:
	rm -rf .build dist
