# The viewer's gallery, and the pictures that a browser draws for it and for the README.

GALLERY := clients/viewer/gallery
VIEWER_FILES += build/viewer/gallery.json

build/pictures/%.mjs: tools/pictures/%.ts $(wildcard tools/pictures/*.ts) $(CLIENT_PACKAGES)
	$(ESBUILD) $< --platform=node --format=esm --tsconfig-raw='{}' --outfile=$@

build/viewer/gallery.json: build/pictures/catalogue.mjs $(wildcard $(GALLERY)/* server/scenes/*.json)
	@mkdir -p $(@D)
	node $< > $@

.PHONY: picture stills
picture: build/pictures/readme.mjs build/sinew $(TEST_PACKAGES)
	node $< docs/viewer.webp

# ONLY="main arm" narrows it.
stills: build/pictures/stills.mjs build/sinew $(TEST_PACKAGES)
	node $< $(ONLY)
