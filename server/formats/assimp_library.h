/* libassimp, which only the converter's process loads: the server starts as fast without it, and runs without it. */
#pragma once

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

#include "server/formats/convert.h"

typedef struct sinew_assimp_library {
    typeof(aiCreatePropertyStore) *create_properties;
    typeof(aiSetImportPropertyInteger) *set_property;
    typeof(aiImportFileExWithProperties) *import;
    typeof(aiGetErrorString) *last_error;
    typeof(aiGetMaterialFloatArray) *material_floats;
    typeof(aiGetMaterialString) *material_text;
} sinew_assimp_library;

bool sinew_assimp_load(sinew_assimp_library *library, sinew_error *err);

/* Reads `file` as triangles, and lets assimp open no other. The scene lasts as long as the process. NULL on failure. */
const struct aiScene *sinew_assimp_import(const sinew_assimp_library *library, sinew_span file,
                                          sinew_convert_format format, sinew_error *err);
