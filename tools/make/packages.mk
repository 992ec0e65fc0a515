# The .deb, the npm package and the wheel. Each is put together in build/staging, and lands in build/packages.

# The distribution's own, which has its `build` module.
PACKAGING_PYTHON ?= /usr/bin/python3
MAINTAINER ?= The sinew authors <sinew@sinew.invalid>

# So that one commit always gives the same packages.
PACKAGE_TIME = $(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null),$(shell date +%s))

# Empties a package's staging folder, and removes its former builds.
stage = rm -rf build/staging/$@ build/packages/$(1) && mkdir -p build/staging/$@ build/packages

.PHONY: packages deb npm-package wheel test-packages test-installed test-readme
packages: deb npm-package wheel

deb: $(INSTALLABLES)
	$(call stage,*.deb)
	$(MAKE) install DESTDIR=build/staging/deb/sinew/root PREFIX=/usr
	cp -r packaging/debian build/staging/deb/sinew
	sed -i -e 's|@VERSION@|$(VERSION)|' -e 's|@MAINTAINER@|$(MAINTAINER)|' -e "s|@DATE@|$$(date -uR -d @$(PACKAGE_TIME))|" \
	    build/staging/deb/sinew/debian/control build/staging/deb/sinew/debian/changelog
	cd build/staging/deb/sinew && env -u MAKEFLAGS dpkg-buildpackage --build=binary --no-sign --no-pre-clean --no-check-builddeps
	mv build/staging/deb/*.deb build/packages

npm-package: $(JS_CLIENT)
	$(call stage,*.tgz)
	cp -r LICENSE $(addprefix clients/js/,README.md package.json dist src) build/staging/$@
	cd build/staging/$@ && npm pack --loglevel=warn --pack-destination ../../packages

wheel:
	$(call stage,*.whl)
	cp -r LICENSE $(addprefix clients/python/,README.md pyproject.toml src) build/staging/$@
	SOURCE_DATE_EPOCH=$(PACKAGE_TIME) $(PACKAGING_PYTHON) -m build --wheel --no-isolation --outdir build/packages build/staging/$@

test-packages: packages $(TEST_PACKAGES)
	PACKAGING_PYTHON=$(PACKAGING_PYTHON) $(NODE_TEST) $(wildcard tests/packages/*.test.js)

# For maintainers, as root. The image is built from nothing, which takes minutes. BUILDAH_FLAGS go to its build.
test-installed: deb $(TEST_PACKAGES)
	$(NODE_TEST) tests/packages/as_root/deb.test.js
	tools/build-image.sh $(BUILDAH_FLAGS)
	$(NODE_TEST) tests/packages/as_root/image.test.js

test-readme:
	tools/check-readme.sh
