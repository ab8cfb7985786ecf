# make web        the workbench, build/web/rvbox.html
# make lint-web   its type check, linter and formatter

WEB := tools/web
WEB_MODULES := $(WEB)/node_modules/.package-lock.json
WEB_TOOLS := $(abspath $(WEB))/node_modules/.bin

$(WEB_MODULES): $(WEB)/package-lock.json
	echo "Installing the workbench's libraries from npm" >&2
	cd $(WEB) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null

build/web/main.js: $(shell find $(WEB)/src -type f) boot/native/board.mjs $(WEB_MODULES)
	$(WEB_TOOLS)/esbuild main=$(WEB)/src/main.tsx worker=$(WEB)/src/boards/worker.ts --bundle \
		--minify --target=es2022 --loader:.s=text --legal-comments=none --log-level=warning \
		--outdir=$(@D)

build/web/rvbox.html: build/web/main.js build/wasm/rvbox.wasm build/pico2/rvbox.uf2 $(WEB_MODULES) \
		$(WEB)/pack.py $(WEB)/page.html $(wildcard examples/*.s examples/labs/*/*.s)
	$(PYTHON) $(WEB)/pack.py

.PHONY: web lint-web
web:
	$(need_packages) run wasm web pico2
	$(MAKE) -j$(JOBS) build/web/rvbox.html

lint-web:
	$(need_packages) web
	$(MAKE) $(WEB_MODULES)
	cd $(WEB) && $(WEB_TOOLS)/tsc && $(WEB_TOOLS)/biome ci --error-on-warnings
	cd tests/web && $(WEB_TOOLS)/biome ci --line-width=100 --indent-style=space *.mjs
