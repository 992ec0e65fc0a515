# The viewer, the JavaScript client, and the npm packages that building and testing them take.

CLIENT_PACKAGES := clients/node_modules/.installed
TEST_PACKAGES := tests/node_modules/.installed
ESBUILD := clients/node_modules/.bin/esbuild --bundle --minify --log-level=warning
BIOME := tests/node_modules/.bin/biome
TSC := tests/node_modules/.bin/tsc

$(CLIENT_PACKAGES) $(TEST_PACKAGES): %/node_modules/.installed: %/package.json %/package-lock.json
	cd $* && npm ci --ignore-scripts
	@touch $@

JS_CLIENT_SOURCES := $(shell find clients/js/src -name '*.ts')
VIEWER_SOURCES := $(shell find clients/viewer/src -name '*.ts')
VIEWER_FILES := build/viewer/index.html build/viewer/viewer.js build/viewer/viewer.css build/viewer/draco-worker.js
VIEWER_FILES += build/viewer/simplify-worker.js
VIEWER_FILES += build/viewer/embed.html build/viewer/embed.js build/viewer/embed.css $(wildcard clients/canvas/*)

build/viewer/%.html: clients/viewer/%.html
	@mkdir -p $(@D)
	cp $< $@

# The types' `paths` in tsconfig.json are not for the bundler, hence the empty configuration.
build/viewer/viewer.js: ENTRY := main.ts
build/viewer/embed.js: ENTRY := embed/main.ts
build/viewer/viewer.js build/viewer/embed.js: $(VIEWER_SOURCES) $(JS_CLIENT_SOURCES) $(CLIENT_PACKAGES) tools/make/web.mk
	$(ESBUILD) clients/viewer/src/$(ENTRY) --format=esm --target=es2022 --conditions=sinew-source \
	    --tsconfig-raw='{}' --outfile=$@

# Draco's wrapper is a CommonJS script that can also run under Node, in a package of modules: so it is read as a copy.
DRACO_WRAPPER := three/addons/libs/draco/gltf/draco_wasm_wrapper.js
build/viewer/draco-worker.js: $(wildcard clients/viewer/src/draco/*.ts) $(CLIENT_PACKAGES) tools/make/web.mk
	@mkdir -p $(@D)
	cp clients/node_modules/$(subst addons,examples/jsm,$(DRACO_WRAPPER)) $(@D)/draco-wrapper.cjs
	$(ESBUILD) clients/viewer/src/draco/worker.ts --target=es2022 --tsconfig-raw='{}' --loader:.wasm=binary \
	    --alias:$(DRACO_WRAPPER)=./$(@D)/draco-wrapper.cjs --external:fs --external:path --outfile=$@

build/viewer/simplify-worker.js: clients/viewer/src/crowd/worker.ts $(CLIENT_PACKAGES) tools/make/web.mk
	$(ESBUILD) $< --target=es2022 --tsconfig-raw='{}' --outfile=$@

build/viewer/%.css: clients/viewer/%.css clients/viewer/viewer.css $(wildcard clients/viewer/styles/*.css) $(CLIENT_PACKAGES)
	$(ESBUILD) $< --outfile=$@

JS_CLIENT := clients/js/dist/index.js

$(JS_CLIENT): $(JS_CLIENT_SOURCES) clients/js/tsconfig.json $(CLIENT_PACKAGES) $(TEST_PACKAGES)
	rm -rf $(@D)
	$(TSC) -p clients/js

.PHONY: viewer js-client lint-web format-web
viewer: $(VIEWER_FILES)

js-client: $(JS_CLIENT)

lint-web: $(CLIENT_PACKAGES) $(TEST_PACKAGES)
	$(BIOME) ci --error-on-warnings --colors=off
	$(TSC) -p clients/js --noEmit
	$(TSC) -p clients/viewer
	$(TSC) -p tools/reference
	$(TSC) -p tools/pictures
	$(TSC) -p tests/bench

format-web: $(TEST_PACKAGES)
	$(BIOME) check --write
