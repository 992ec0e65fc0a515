# docs/reference.md and docs/scene.schema.json, written from the server's own tables.

REFERENCE_TOOL := build/reference.mjs

$(REFERENCE_TOOL): $(wildcard tools/reference/*.ts) $(CLIENT_PACKAGES)
	$(ESBUILD) tools/reference/main.ts --platform=node --format=esm --outfile=$@

.PHONY: reference
reference: $(REFERENCE_TOOL) build/sinew
	node $^ > build/reference.md
	mv build/reference.md docs/reference.md
	build/sinew schema > docs/scene.schema.json
