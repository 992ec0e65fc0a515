#include "protocol/frame.h"

#include <stddef.h>

const char *const sinew_format_names[] = {"matrices", "trs", "json", "joints", "compact", NULL};
const char *const sinew_space_names[] = {"local", "model", "world", "skin", "joint", NULL};
