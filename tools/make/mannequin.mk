# The built-in models. Every variant embeds the same files, so their generator is always built as released.

MANNEQUIN_SOURCES := $(wildcard tools/mannequin/*.c) $(addprefix server/formats/,glb.c glb_builder.c) \
                     $(addprefix protocol/,buffer.c error.c json.c json_scan.c json_write.c memory.c utf8.c)
MANNEQUIN_OBJECTS := $(patsubst %.c,build/mannequin/%.o,$(MANNEQUIN_SOURCES))

build/mannequin/%.o: %.c tools/make/mannequin.mk
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -g $(VARIANT_FLAGS_release) $(CPPFLAGS) -MMD -MP -c $< -o $@

build/mannequin/generate: $(MANNEQUIN_OBJECTS)
	$(CC) $(LDFLAGS) $^ -lcjson -lm -o $@

$(BUILTIN_MODELS): build/%.glb: build/mannequin/generate
	$< $* $@

-include $(MANNEQUIN_OBJECTS:.o=.d)
