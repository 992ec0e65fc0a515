/* Files of any size, to be loaded. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef enum bench_shape {
    BENCH_WIDE,  /* each bone is a child of the first */
    BENCH_DEEP,  /* each is a child of the one before */
    BENCH_BODY,  /* chains of equal length, from a trunk, named as a humanoid's are */
    BENCH_BUSHY, /* each has two children */
} bench_shape;

/* Each has `count` bones. The first two have a clip that turns every one. */
void bench_write_gltf(FILE *file, bench_shape shape, int count);
void bench_write_bvh(FILE *file, bench_shape shape, int count);
void bench_write_urdf(FILE *file, bench_shape shape, int count);
void bench_write_scene(FILE *file, bench_shape shape, int count);

/* These take no shape. The first two have ten bones and `count` keys, and the others `count` of their kind. */
void bench_write_gltf_keys(FILE *file, bench_shape shape, int count);
void bench_write_bvh_frames(FILE *file, bench_shape shape, int count);
void bench_write_scene_actors(FILE *file, bench_shape shape, int count);
void bench_write_scene_calls(FILE *file, bench_shape shape, int count);
