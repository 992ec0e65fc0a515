# The system packages that this run's goals need, and which of them are missing. CHECK_PACKAGES=no skips the check.

GOALS := $(or $(MAKECMDGOALS),all)
for_goals = $(if $(filter $(1),$(GOALS)),$(2))

JOBS := $(if $(filter-out clean help uninstall wheel,$(GOALS)),build) \
        $(call for_goals,test unit lint lint-c,unit) \
        $(call for_goals,test e2e test-relay test-cluster,e2e) \
        $(call for_goals,test cluster test-cluster test-relay bench bench-cluster,cluster) \
        $(call for_goals,test test-web picture stills,browser) \
        $(call for_goals,test e2e test-relay test-python lint lint-python,clients) \
        $(call for_goals,lint lint-c lint-python format,lint) \
        $(call for_goals,test fuzz fuzzers test-fuzz,fuzz) \
        $(call for_goals,bench bench-ik bench-upload,bench) \
        $(call for_goals,test test-packages test-installed packages deb,deb) \
        $(call for_goals,test test-packages packages wheel,wheel) \
        $(call for_goals,test test-packages,package_tests) \
        $(call for_goals,test-installed test-readme,roots) \
        $(call for_goals,plot,plot)
PACKAGES := CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' tools/packages.sh

ifneq ($(CHECK_PACKAGES),no)
MISSING_PACKAGES := $(shell $(PACKAGES) missing $(JOBS))
ifneq ($(filter-out 0,$(.SHELLSTATUS)),)
$(error the check for packages failed)
endif
endif
export CHECK_PACKAGES := no

# The other rules ask the compiler questions as they are read, so they are read by a second make, after the install.
ifneq ($(MISSING_PACKAGES),)
.PHONY: $(GOALS) install-then-make
$(GOALS): install-then-make
	@:

install-then-make:
	@$(PACKAGES) install $(JOBS) >&2
	@$(MAKE) CHECK_PACKAGES=no $(GOALS)
endif
